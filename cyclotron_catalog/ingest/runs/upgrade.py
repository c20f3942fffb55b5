"""Giving an older recording what it lacks. Nothing that it already says is erased."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from cyclotron_catalog.domain.benchmark import benchmark, run_inputs
from cyclotron_catalog.domain.encoding import sha256
from cyclotron_catalog.domain.fixture import Prediction, derive_predictions, encode_predictions
from cyclotron_catalog.domain.names import FIXTURE, PREDICTIONS, PRIVATE, Document
from cyclotron_catalog.domain.privacy import deployments_of, without_deployment
from cyclotron_catalog.domain.recording import PrivatePin, Source
from cyclotron_catalog.domain.results import count_results
from cyclotron_catalog.domain.stories import Story, join_stories, parse_private
from cyclotron_catalog.errors import CatalogError, RefusedError
from cyclotron_catalog.ingest.draft import private_part, review
from cyclotron_catalog.ingest.runs.billing import Billing
from cyclotron_catalog.ingest.runs.corpus import CorpusFile
from cyclotron_catalog.ingest.runs.cycles import RunCycle, run_key
from cyclotron_catalog.ingest.runs.directory import PROTOCOL
from cyclotron_catalog.ingest.runs.origin import RunOrigin, read_origin
from cyclotron_catalog.ingest.runs.prices import Tariff
from cyclotron_catalog.ingest.runs.protocol import RunProtocol
from cyclotron_catalog.ingest.runs.stories import has_every_rubric, with_corpus, with_run
from cyclotron_catalog.store.folder import FaultError, Folder

_REVEALED_FIGURES = ("final_accuracy", "raw_accuracy", "final_publish", "raw_publish")


class RecordingUpgrade:
    """The upgrade of one run's recording, from its fixture, its run and its corpus."""

    def __init__(self, folder: Folder, run_dir: Path | None, warn: Callable[[str], None]) -> None:
        self._folder = folder
        self._warn = warn
        self._source = folder.recording.source or Source()
        self._pin = self._source.private or PrivatePin("")
        derived = derive_predictions(folder.scenario)
        if run_dir:
            self._origin: RunOrigin | None = read_origin(run_dir, folder, derived)
        else:
            self._origin = self._recorded_origin(derived)
        self._predictions = self._with_story_ids(derived)
        self._protocol = self._origin.protocol if self._origin else RunProtocol()
        self._cycles = self._origin.cycles if self._origin else []
        known_deployment = min(deployments_of(folder.document), default=None)
        self._deployment = self._protocol.deployment or known_deployment
        known_sha256 = folder.recording.setup.corpus.sha256
        self.corpus_sha256 = known_sha256 or self._protocol.operational_sha256

    @property
    def has_corpus(self) -> bool:
        """Whether the recording already has what its corpus gives."""
        return self._pin.from_corpus

    def changes(self, corpus: CorpusFile | None) -> dict[str, bytes]:
        """The files to write, by path. `corpus` is the one with this recording's hash."""
        folder = self._folder
        files = {PREDICTIONS: encode_predictions(self._predictions)}
        document = dict(folder.document)
        document["predictions_sha256"] = sha256(files[PREDICTIONS])
        document["setup"] = self._setup()
        document["benchmark"] = self._benchmark(document["setup"])
        stories = self._stories(corpus)
        document["results"] = self._results(stories, check_accuracy=corpus is not None)
        source = self._source_block()
        if corpus or self._cycles:
            files[PRIVATE] = private_part(stories)
            source["private"] = {
                "sha256": sha256(files[PRIVATE]),
                "from_corpus": self._pin.from_corpus or corpus is not None,
                "from_run": has_every_rubric(self._cycles) if self._cycles else self._pin.from_run,
            }
        if source:
            document["source"] = source
        if self._origin:
            engine = self._origin.launches.engine(self._protocol.engine_commit)
            if engine["commit"] and not (document.get("engine") or {}).get("commit"):
                engine = without_deployment(engine, self._deployment)
                document["engine"] = _filled(document.get("engine"), engine)
        paths = {f"{folder.name}/{name}": data for name, data in files.items()}
        return paths | folder.rewritten(document)

    def _recorded_origin(self, predictions: list[Prediction]) -> RunOrigin | None:
        """The run that the recording names, if it is still there and has something to give."""
        run_dir = self._source.run_dir
        is_complete = self._pin.from_run and self._folder.recording.benchmark is not None
        if is_complete and not self._folder.pin_faults():
            return None
        if not run_dir or not os.path.isfile(f"{run_dir}/{PROTOCOL}"):
            return None
        try:
            return read_origin(Path(run_dir), self._folder, predictions)
        except (CatalogError, OSError) as error:  # the folder may hold another run by now
            self._warn(f"{error}; upgrading without it")
            return None

    def _with_story_ids(self, predictions: list[Prediction]) -> list[Prediction]:
        """Ids come from the fixture, else from the run, else from an earlier upgrade's predictions.

        If that file is damaged this fails, as it may be the last copy of the ids.
        """
        if all(prediction.id for prediction in predictions):
            return predictions
        ids: Sequence[str | None] = self._origin.story_ids if self._origin else []
        ids = ids or [prediction.id for prediction in self._folder.predictions]
        if len(ids) != len(predictions):
            return predictions
        return [replace(p, id=p.id or id) for p, id in zip(predictions, ids, strict=True)]

    def _setup(self) -> Document:
        known = self._folder.recording.setup
        setup = dict(self._folder.document.get("setup", {}))
        model = RunProtocol(
            decision_provider=known.decision_provider or self._protocol.decision_provider,
            decision_model=known.decision_model or self._protocol.decision_model,
        )
        revision = self._origin.launches.revision if self._origin else None
        detail = without_deployment(model.model_detail(revision), self._deployment)
        setup["decision_model_detail"] = _filled(setup.get("decision_model_detail"), detail)
        setup["corpus"] = _filled(setup.get("corpus"), {"sha256": self.corpus_sha256})
        if not setup.get("review"):
            policy = self._folder.scenario.feedback_policy
            mode = policy.mode if policy else None
            reviewed = sum(prediction.reviewed for prediction in self._predictions)
            setup["review"] = review(mode or "all", reviewed, len(self._predictions))
        if self._cycles:
            found = without_deployment(self._protocol.parameters(), self._deployment)
            setup["parameters"] = found | (setup.get("parameters") or {})
        return setup

    def _benchmark(self, setup: Document) -> Document:
        name = self._folder.name
        block = benchmark(
            self._folder.recording.setup.corpus.id,
            run_inputs(setup, len(self._predictions)),
            has_story_ids=all(prediction.id for prediction in self._predictions),
        )
        if not block["comparable"]:
            self._warn(
                f"{name} cannot be compared yet: {block['reason']}; give its run with `run_dir=`"
            )
        stored = self._folder.document.get("benchmark") or {}
        return {key: value for key, value in stored.items() if key != "reason"} | block

    def _source_block(self) -> Document:
        usage = self._folder.scenario.usage_total
        found: Document = {"seconds": usage.wall_clock_seconds if usage else None}
        found["deployment_sha256"] = self._protocol.deployment
        if self._cycles:
            found["run_key"] = run_key(self._cycles)
            found["settings"] = without_deployment(self._protocol.settings(), self._deployment)
        known = {key: value for key, value in found.items() if value is not None}
        return _filled(self._folder.document.get("source"), known)

    def _stories(self, corpus: CorpusFile | None) -> list[Story]:
        stories = self._stored_stories(can_remake=bool(corpus and self._cycles))
        if corpus:
            stories = [with_corpus(story, corpus, self._deployment) for story in stories]
        if self._cycles:
            billing = self._billing()
            pairs = zip(stories, self._cycles_as_billed(), strict=True)
            stories = [with_run(story, cycle, billing, self._deployment) for story, cycle in pairs]
        return stories

    def _stored_stories(self, can_remake: bool) -> list[Story]:
        """A damaged private part is an error, unless all that it held can be made again."""
        rows = None
        try:
            if self._source.private:
                rows = iter(next(parse_private([self._folder.pinned(PRIVATE)])))
        except FaultError:
            if not can_remake:
                raise
        try:
            return list(join_stories(self._predictions, rows, []))
        except ValueError as error:
            raise RefusedError(f"{self._folder.name}/{PRIVATE} {error}") from None

    def _billing(self) -> Billing | None:
        """The prices that the recording was billed at, if its fixture states them."""
        fixture = msgspec.json.decode(self._folder.pinned(FIXTURE))
        try:
            basis = fixture["attribution"]["price_basis"]
            return Billing(*(Tariff.from_description(basis[role]) for role in Billing._fields))
        except (LookupError, TypeError, AttributeError, msgspec.ValidationError):
            return None

    def _cycles_as_billed(self) -> list[RunCycle]:
        """The cycles with the calls that the recording's cost counts, so that the two agree."""
        if "seeded_requests" in self._folder.document.get("cost", {}):
            return self._cycles
        cycles = []
        for cycle in self._cycles:
            paid = [call for call in cycle.decision_calls if not call.seeded]
            cycles.append(cycle._replace(decision_calls=paid))
        if cycles != self._cycles:
            self._warn(
                f"the cost of {self._folder.name} leaves out answers from an earlier run's cache; "
                "to price them, add the run again with `replace=True`"
            )
        return cycles

    def _results(self, stories: list[Story], check_accuracy: bool) -> Document:
        """The stored results, with any figure over revealed stories that they lack."""
        stored: Document = self._folder.document.get("results", {})
        counted = count_results(self._folder.recording, stories)
        by_span = {(w["first_cycle"], w["last_cycle"]): w for w in counted["windows"]}
        windows = []
        for window in stored.get("windows") or []:
            own = by_span.get((window["first_cycle"], window["last_cycle"]), {})
            accuracies = {window.get("cyclotron_accuracy"), own.get("cyclotron_accuracy")}
            if check_accuracy and len(accuracies - {None}) > 1:
                raise RefusedError(
                    f"the accuracy that {self._folder.name} states from cycle "
                    f"{window['first_cycle']} is not the one that its corpus gives; "
                    "add the run again with `replace=True`"
                )
            windows.append(_revealed_figures(own) | window)
        return _revealed_figures(counted) | stored | {"windows": windows}


def _revealed_figures(block: Document) -> Document:
    return {name: block[name] for name in _REVEALED_FIGURES if name in block}


def _filled(stored: Document | None, found: Document) -> Document:
    """A stored block, with what was found in place of each value that is absent or null."""
    block = dict(stored or {})
    for key, value in found.items():
        if block.get(key) is None:
            block[key] = value
    return block
