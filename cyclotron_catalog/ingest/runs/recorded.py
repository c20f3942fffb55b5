"""From a run directory to the files of a draft recording."""

from collections.abc import Callable
from pathlib import Path

from cyclotron_catalog.domain import privacy
from cyclotron_catalog.domain.benchmark import benchmark, run_inputs
from cyclotron_catalog.domain.names import DEFAULT_WINDOW, Document, valid_id
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.draft import draft_files, review, slug
from cyclotron_catalog.ingest.runs import directory
from cyclotron_catalog.ingest.runs.billing import Billing
from cyclotron_catalog.ingest.runs.corpus import CorpusFile, Manifest
from cyclotron_catalog.ingest.runs.cycles import ModeRun, read_mode, run_key, wall_clock_seconds
from cyclotron_catalog.ingest.runs.directory import RunPath
from cyclotron_catalog.ingest.runs.options import AddOptions
from cyclotron_catalog.ingest.runs.playback import Playback
from cyclotron_catalog.ingest.runs.prices import read_prices, tariff
from cyclotron_catalog.ingest.runs.protocol import read_launches, read_protocol
from cyclotron_catalog.ingest.runs.stories import decided, has_every_rubric, with_corpus, with_run
from cyclotron_catalog.ingest.text import read_document
from cyclotron_catalog.store.files import absolute
from cyclotron_catalog.store.revise import description


class SharedInputs:
    """The options, and the files that they name, read and checked once for all the runs."""

    def __init__(self, options: AddOptions) -> None:
        self.window_size = options.get("window_size", DEFAULT_WINDOW)
        if self.window_size < 1:
            raise InputError(f"`window_size=` must be at least 1, not {self.window_size}")
        cycles = options.get("cycles")
        if cycles is not None and cycles % self.window_size:
            raise InputError(
                f"`cycles={cycles}` is not a multiple of the window size, {self.window_size}"
            )
        self.options = options
        prices = options.get("prices")
        self.prices = read_prices(Path(absolute(prices))) if prices else {}
        self.manifest = read_document(Path(absolute(options["corpus_manifest"])), Manifest)
        self.corpus = CorpusFile(Path(absolute(options["corpus"])), options.get("keep_columns", ()))
        self.corpus.require_hash(self.manifest.file_sha256, "the manifest")
        stories = len(self.corpus.stories)
        if self.manifest.actual_count not in (None, stories):
            raise InputError(
                f"the corpus has {stories} stories, "
                f"but its manifest says {self.manifest.actual_count}"
            )
        # Asking now refuses a mistyped column or price once, and not for each run.
        _ = self.corpus.fields
        for stated in (options.get("decision_model_price"), options.get("optimizer_price")):
            tariff(self.prices, stated, None)


class RunReader:
    """One run to record. Opening it checks the small files, and `files` reads the large ones."""

    def __init__(self, path: RunPath, inputs: SharedInputs, warn: Callable[[str], None]) -> None:
        self.path = path
        self._inputs = inputs
        self._options = inputs.options
        self._warn = warn
        self._protocol = read_protocol(path.run_dir)
        self._launches = read_launches(path.run_dir)
        self._modes = directory.modes(path.run_dir, self._protocol.modes)
        self.mode = directory.choose_mode(path, self._modes, self._options.get("mode"))
        self.id = self._id()
        self._require_its_corpus()

    def files(self) -> dict[str, bytes]:
        """The draft's files, by path within the catalog."""
        if len(self._modes) > 1 and not (self._options.get("mode") or self.path.mode):
            found = ", ".join(self._modes)
            self._warn(f"the run has the modes {found}; taking {self.mode} (`mode=` picks another)")
        corpus = self._inputs.corpus
        deployment = self._protocol.deployment
        whole = read_mode(self.path.run_dir / self.mode, self._protocol)
        run = self._cut(whole)
        billing = self._billing()
        stories = []
        for cycle in run.cycles:
            story = with_corpus(decided(cycle), corpus, deployment)
            stories.append(with_run(story, cycle, billing, deployment))
        self._warn_of_gaps(run)

        policy = run.results.feedback_policy or {}
        if not policy.get("mode"):
            policy = policy | {"mode": directory.policy_name(self.mode)}
        document = self._document(run, billing, privacy.masked(policy["mode"], deployment))
        playback = Playback(run, corpus.stories, self._inputs.manifest, billing, policy, deployment)
        cut_from = None if self._options.get("cycles") is None else len(whole.cycles)
        return draft_files(document, stories, playback.fixture(document, cut_from))

    def _id(self) -> str:
        deployment = self._protocol.deployment
        id = self._options.get("id")
        if id is None:
            name = f"{self.path.run_dir.name} {self.path.mode or ''}"
            id = slug(privacy.without_deployment(name, deployment))
            if not id:
                raise InputError(f"no id can be made of the name {name.strip()!r}; give `id=`")
        if privacy.without_deployment(id, deployment) != id:
            raise InputError(
                f"the id holds the name of the private deployment; write {self._protocol.model}"
            )
        return valid_id(id)

    def _require_its_corpus(self) -> None:
        """Whatever the manifest says, the protocol's hash is that of the corpus file."""
        of_run = self._protocol.operational_sha256
        of_manifest = self._inputs.manifest.file_sha256
        if of_run and of_manifest and of_run != of_manifest:
            raise InputError(
                f"the run used another corpus: its protocol.json has the hash {of_run[:12]}, "
                f"and {self._options['corpus_manifest']} has {of_manifest[:12]}"
            )
        self._inputs.corpus.require_hash(of_run, "the run")

    def _cut(self, run: ModeRun) -> ModeRun:
        """The run up to the cycle that was asked for."""
        length = len(run.cycles)
        cut = self._options.get("cycles")
        size = self._inputs.window_size
        if cut is not None and not 1 <= cut <= length:
            raise InputError(f"`cycles={cut}` is outside the run's {length} cycles")
        if length < size:
            raise InputError(
                f"the mode {self.mode} has {length} cycles, fewer than one window of {size}; "
                "give a smaller `window_size=`"
            )
        planned = run.results.disclosure.operational_items or self._protocol.operational_items
        if cut is None and planned and length < planned:
            self._warn(f"the run is unfinished: it holds {length} of the {planned} cycles planned")
        return run._replace(cycles=run.cycles[:cut])

    def _billing(self) -> Billing:
        options = self._options
        protocol = self._protocol
        own = self._inputs.prices
        stated = options.get("decision_model_price")
        billing = Billing(
            tariff(own, stated, protocol.model, protocol.decision_provider),
            tariff(own, options.get("optimizer_price"), protocol.optimizer_model),
        )
        if own and not any(billed.model in own for billed in billing):
            self._warn(f"no price in {options.get('prices')} was used; it has {', '.join(own)}")
        return privacy.masked(billing, protocol.deployment)

    def _warn_of_gaps(self, run: ModeRun) -> None:
        """Say what the run or the corpus leaves unknown."""
        unknown = "the roles of unrevealed stories and the running count of requests"
        first_result = min((result.cycle_number for result in run.results.cycles), default=1)
        if run.why_no_results:
            self._warn(
                f"{run.why_no_results}, so the event log alone is used. Unknown are the task's "
                f"hash, the details of the review policy, {unknown}"
            )
        elif first_result > 1:
            self._warn(
                f"the run was resumed at cycle {first_result}; unknown before it are {unknown}"
            )
        corpus = self._inputs.corpus
        stories = [corpus.stories[cycle.story_id] for cycle in run.cycles]
        for column, effect in [("title", "the site shows none"), ("license", "`publish` refuses")]:
            if lacking := sum(not getattr(story, column) for story in stories):
                self._warn(
                    f"{lacking} of the stories have no `{column}` in {corpus.path}, so {effect}"
                )

    def _document(self, run: ModeRun, billing: Billing, policy: str) -> Document:
        """recording.json, but for what `draft_files` counts and pins."""
        options = self._options
        cycles = run.cycles
        deployment = self._protocol.deployment
        title = options.get("title")
        if title is None:
            title = self.id
        described = description(
            title, options.get("summary", ""), options.get("notices", ()), options.get("tags", ())
        )
        if privacy.without_deployment(described, deployment) != described:
            self._warn(f"the private deployment's name is recorded as {self._protocol.model}")
        revealed = sum(cycle.revealed for cycle in cycles)
        document: Document = described | {
            "setup": self._setup() | {"review": review(policy, revealed, len(cycles))},
            "results": {"first_rubric_cycle": next((c.n for c in cycles if c.rubrics), None)},
            "cost": billing.cost([*cycles, run.outside], self._warn),
            "engine": self._engine(),
            "source": {
                "replicate_of": options.get("replicate_of"),
                "settings": self._protocol.settings(),
            },
        }
        document = privacy.without_deployment(document, deployment)
        setup = document["setup"]
        document["id"] = self.id
        document["benchmark"] = benchmark(setup["corpus"]["id"], run_inputs(setup, len(cycles)))
        document["source"] |= {
            "run_dir": str(self.path.run_dir),
            "run_key": run_key(cycles),
            "seconds": wall_clock_seconds(cycles),
            "private": {"from_corpus": True, "from_run": has_every_rubric(cycles)},
        }
        if deployment:
            document["source"]["deployment_sha256"] = deployment
        return document

    def _setup(self) -> Document:
        protocol = self._protocol
        setup = {
            "corpus": self._corpus_block(),
            "decision_model": protocol.model,
            "decision_provider": protocol.decision_provider,
            "decision_model_detail": protocol.model_detail(self._launches.revision),
            "optimizer_model": protocol.optimizer_model,
            "objective": (protocol.selection_policy or {}).get("primary") or "unspecified",
            "parameters": protocol.parameters(),
            "starting_rubric": protocol.starting_rubric,
            "window_size": self._inputs.window_size,
        }
        if protocol.starting_rubric != "blank":
            setup["starting_rubric_text"] = protocol.baseline_rubric
        return setup

    def _corpus_block(self) -> Document:
        manifest = self._inputs.manifest
        digest = manifest.file_sha256 or self._protocol.operational_sha256
        if not digest:
            self._warn(
                "neither the manifest nor the protocol has an operational_sha256, "
                "so there is no benchmark"
            )
        disclosure = manifest.disclosure if manifest.label_disclosure else None
        return {
            "id": manifest.corpus or manifest.dataset,
            "stories": len(self._inputs.corpus.stories),
            "sha256": digest,
            "label_provenance": manifest.label_provenance or disclosure,
        }

    def _engine(self) -> Document:
        commit = self._options.get("engine_commit") or self._protocol.engine_commit
        engine = self._launches.engine(commit)
        if not engine["commit"]:
            self._warn(
                "the engine commit is unknown: neither the run's card nor its protocol.json has "
                "one, and `engine_commit=` was not given"
            )
        if others := engine.get("relaunch_commits"):
            self._warn(f"the run was relaunched under another engine commit: {', '.join(others)}")
        return engine
