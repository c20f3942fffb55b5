"""How a run was set up: its protocol.json, and the cards that its launches left beside it."""

from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from cyclotron_catalog.domain.deployments import deployment_hash, public_model
from cyclotron_catalog.domain.encoding import parsing, sha256
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.errors import NotFoundError
from cyclotron_catalog.ingest.runs.directory import CARD, PROTOCOL
from cyclotron_catalog.ingest.text import read_document

_CURATED_RUBRIC_SHA256 = "370915c6b5519154c605dbb5988cf4da74b12ebed6ba42692167472d654230a0"
_HOUSEKEEPING = (
    "baseline_provenance",
    "decision_cap_total",
    "feedback_disclosure",
    "optimizer_cap_total",
    "seed",
    "seeded_answers",
    "transport_retries",
)
"""Keys that do not make two setups differ."""
_OPTIONAL_PARAMETERS = ("optimize_every", "retrain_every", "item_fields", "rubric_gate")
_TRIGGER_PARAMETERS = {
    "every": "rubric_changes_every",
    "basis": "rubric_trigger_basis",
    "max_attempts": "max_rubric_optimizations",
}


class RunProtocol(Struct):
    """The keys of protocol.json that have a place in a recording, and in `others` the rest."""

    operational_sha256: str | None = None
    operational_items: int | None = None
    modes: list[str] = []
    decision_provider: str | None = None
    decision_model: str | None = None
    optimizer_model: str | None = None
    selection_policy: Document | None = None
    rubric_trigger: Document | None = None
    baseline_rubric: str | None = None
    idea_screening: Document | None = None
    engine_commit: str | None = None
    item_fields: Any = None
    rubric_gate: Any = None
    optimize_every: Any = None
    retrain_every: Any = None
    others: Document = {}

    @property
    def model(self) -> str | None:
        """The decision model's name, as it may be recorded."""
        return public_model(self.decision_provider, self.decision_model)

    @property
    def deployment(self) -> str | None:
        """The hash of the private deployment's name, if the run used one."""
        return deployment_hash(self.decision_provider, self.decision_model)

    @property
    def starting_rubric(self) -> str:
        """The kind of rubric that the run started from."""
        text = self.baseline_rubric or ""
        if sha256(text.encode()) == _CURATED_RUBRIC_SHA256:
            return "curated"
        return "custom" if text.strip() else "blank"

    def parameters(self) -> Document:
        """The block `setup.parameters`."""
        trigger = self.rubric_trigger or {}
        screening = self.idea_screening or {}
        parameters = {name: trigger.get(key) for key, name in _TRIGGER_PARAMETERS.items()}
        parameters["selection_policy"] = self.selection_policy
        parameters["idea_screening"] = screening if screening.get("enabled") else None
        for name in _OPTIONAL_PARAMETERS:
            if getattr(self, name) is not None:
                parameters[name] = getattr(self, name)
        return parameters

    def settings(self) -> Document:
        """The block `source.settings`: whatever else could make this setup unlike another."""
        settings = {key: value for key, value in self.others.items() if key not in _HOUSEKEEPING}
        trigger = self.rubric_trigger or {}
        if rest := {key: trigger[key] for key in trigger if key not in _TRIGGER_PARAMETERS}:
            settings["rubric_trigger"] = rest
        return settings

    def model_detail(self, revision: str | None) -> Document:
        """The block `setup.decision_model_detail`."""
        return {
            "name": self.model,
            "revision": revision,
            "provider": self.decision_provider,
            "hosting": "local" if self.decision_provider == "kev" else "hosted",
        }


def read_protocol(run_dir: Path) -> RunProtocol:
    """The run's protocol.json."""
    if not run_dir.is_dir():
        problem = "is a file, and not a folder" if run_dir.exists() else "does not exist"
        raise NotFoundError(f"the run directory {run_dir} {problem}")
    path = run_dir / PROTOCOL
    # Encoding it again turns NaN and infinity, which JSON lacks, into null.
    document = msgspec.json.decode(msgspec.json.encode(read_document(path, Document)))
    known = set(RunProtocol.__struct_fields__) - {"others"}
    others = {key: value for key, value in document.items() if key not in known}
    with parsing(str(path)):
        return msgspec.convert(document | {"others": others}, RunProtocol, strict=False)


class _Card(Struct):
    argv: list[Any] = []
    engine_commit: str | None = None
    engine_dirty: bool | None = None


class Launches(NamedTuple):
    """The card of a run's first launch, and then that of each relaunch."""

    cards: list[_Card]

    @property
    def revision(self) -> str | None:
        """The decision model's revision: the last one on the first launch's command line."""
        words = [str(word) for word in self.cards[0].argv] if self.cards else []
        revision = None
        for word, following in zip(words, [*words[1:], None], strict=False):
            flag, equals, value = word.partition("=")
            if flag == "--decision-revision":
                revision = value if equals else following
        return revision

    def engine(self, stated_commit: str | None) -> Document:
        """The block `engine`. A commit that was stated takes the place of the first card's."""
        commits = list(dict.fromkeys(c.engine_commit for c in self.cards if c.engine_commit))
        commit = stated_commit or next(iter(commits), None)
        block: Document = {"commit": commit}
        of_commit = [c for c in self.cards if (c.engine_commit or "").startswith(commit or "")]
        if dirty := [card.engine_dirty for card in of_commit if card.engine_dirty is not None]:
            block["dirty"] = any(dirty)
        if commits[1:]:
            block["relaunch_commits"] = commits[1:]
        return block


def read_launches(run_dir: Path) -> Launches:
    """The cards that lie beside the run, or beside what it links to."""
    for run in (run_dir, run_dir.resolve()):
        names = [CARD.fullmatch(path.name) for path in run.parent.glob("*.card*.json")]
        own = [name[0] for name in names if name and name["run"] == run.name]
        if own:
            in_order = sorted(own, key=lambda name: (len(name), name))
            return Launches([read_document(run.with_name(name), _Card) for name in in_order])
    return Launches([])
