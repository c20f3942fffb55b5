"""A recording's settings: all that makes its setup, each under one name."""

import json
from typing import Any, NamedTuple

from cyclotron_catalog.domain.names import Document

MODEL_SETTINGS = ("decision_model", "decision_provider", "decision_revision")
_TRIGGER = ("rubric_changes_every", "rubric_trigger_basis", "max_rubric_optimizations")
_ALWAYS_KEPT = ("idea_screening", "optimize_every", "retrain_every")


class Settings(NamedTuple):
    """The settings that are known of a recording."""

    values: dict[str, Any]
    complete: bool
    """Whether a setting that is absent was absent from the run. In an older one it is unknown."""

    private: list[str]
    """The names of the settings whose values may not leave the catalog."""

    def knows(self, name: str) -> bool:
        return self.complete or name in self.values

    def differ_from(self, other: "Settings") -> bool:
        """Whether any setting that is known of both differs."""
        return any(
            self.values.get(name) != other.values.get(name)
            for name in self.values.keys() | other.values.keys()
            if self.knows(name) and other.knows(name)
        )

    @property
    def key(self) -> str:
        """Text that is equal for two recordings of which exactly the same is known."""
        values = self.values
        if self.complete:
            values = {name: value for name, value in values.items() if value is not None}
        return json.dumps([self.complete, values], sort_keys=True)


def settings_of(setup: Document, benchmark: Document, kept: Document | None) -> Settings:
    """Gather the settings from the blocks `setup`, `benchmark` and `source.settings`."""
    values = {
        "decision_model": setup.get("decision_model"),
        "decision_provider": setup.get("decision_provider"),
    }
    if detail := setup.get("decision_model_detail"):
        values["decision_revision"] = detail.get("revision")
    values |= benchmark.get("inputs") or _inputs_without_benchmark(setup)
    values["starting_rubric_text"] = setup.get("starting_rubric_text")
    values |= _parameters(setup.get("parameters") or {})
    private = []
    for key, value in (kept or {}).items():
        if key in values and values[key] == value:
            continue
        name = f"protocol.{key}" if key in values else key
        values[name] = value
        private.append(name)
    return Settings(values, complete=kept is not None, private=private)


def _inputs_without_benchmark(setup: Document) -> Document:
    """What a recording from before benchmarks says of their inputs."""
    return {name: setup.get(name) for name in ("optimizer_model", "starting_rubric", "window_size")}


def _parameters(parameters: Document) -> Document:
    """The block `setup.parameters`, without what the benchmark's inputs already hold."""
    values: Document = dict.fromkeys(_ALWAYS_KEPT)
    if "item_fields" in parameters:  # whatever kept this also kept a gate, if the run had one
        values["rubric_gate"] = None
    values |= {name: value for name, value in parameters.items() if name not in _TRIGGER}
    policy = values.get("selection_policy")
    if isinstance(policy, dict):
        rest = {key: value for key, value in policy.items() if key != "primary"}
        values["selection_policy"] = rest if any(v is not None for v in rest.values()) else None
    return values
