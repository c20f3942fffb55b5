"""Whether recordings may be compared, and what else differs between them."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from cyclotron_catalog.analysis.subject import Setup
from cyclotron_catalog.domain.names import BENCHMARK_INPUTS, Document
from cyclotron_catalog.errors import InputError, RefusedError, bullets, suggestion

Differences = dict[str, dict[str, Any]]
"""For each field that differs, its value in each recording."""

DECISION_MODEL = ("decision_model", "decision_model_detail.revision")
_NOT_SETTINGS = (
    "review.summary",
    "review.stories_",
    "decision_model_detail.name",
    "decision_model_detail.provider",
)
_IN_FINGERPRINT = (
    "rubric_changes_every",
    "rubric_trigger_basis",
    "max_rubric_optimizations",
    "selection_policy.primary",
)
_DROPPED_BY_THE_ORIGINAL = ("parameters.item_fields", "parameters.rubric_gate")


def varied_inputs(words: Sequence[str]) -> set[str]:
    varied = {
        word.strip().lower().replace("-", "_")
        for word in ([words] if isinstance(words, str) else words)
    }
    for word in varied.difference(BENCHMARK_INPUTS):
        hint = suggestion(word, BENCHMARK_INPUTS, f"the inputs are {', '.join(BENCHMARK_INPUTS)}")
        raise InputError(f"cannot vary {word!r}: it is not a benchmark input{hint}")
    return varied


def guard(
    setups: Sequence[Setup], varied: set[str], force: bool, warn: Callable[[str], None]
) -> list[str]:
    """Refuse recordings of different benchmarks or, if forced, return what was overlooked."""
    reasons = list(_obstacles(setups, varied))
    if reasons and not force:
        advice = (
            "Name what the experiment varies with --vary INPUT, or compare anyway with --force."
        )
        raise RefusedError(
            f"{bullets('these recordings do not share a benchmark', reasons)}\n{advice}"
        )
    if reasons:
        warn(
            bullets(
                "FORCED across benchmarks, so a gap may have nothing to do with the decision model",
                reasons,
            )
        )
    return reasons


def _obstacles(setups: Sequence[Setup], varied: set[str]) -> Iterator[str]:
    usable = [s for s in setups if s.benchmark.get("id") and s.benchmark.get("comparable", True)]
    for setup in setups:
        if setup not in usable:
            reason = setup.benchmark.get("reason") or "it has no benchmark"
            yield f"{setup.id} is not comparable: {reason} (run `upgrade {setup.id}`)"
    inputs = input_differences(usable)
    for name, values in inputs.items():
        if name not in varied:
            yield f"{name}: {described(values)}"
    if "corpus_sha256" in inputs.keys() - varied and all(
        setup.summary["kind"] == "imported" for setup in usable
    ):
        yield "the files differ in their ids or gold labels; --vary corpus_sha256 pairs the ids that they share"
    ids = {setup.id: setup.benchmark["id"] for setup in usable}
    if not inputs and len(set(ids.values())) > 1:
        yield f"benchmark id: {described(ids)}"


def described(values: dict[str, Any]) -> str:
    return ", ".join(
        f"{json.dumps(value, ensure_ascii=False)} in {name}" for name, value in values.items()
    )


def input_differences(setups: Sequence[Setup]) -> Differences:
    return _differences({setup.id: setup.benchmark.get("inputs") or {} for setup in setups})


def setup_differences(setups: Sequence[Setup]) -> Differences:
    fields = {
        s.id: dict(flattened(s.setup)) | {"engine.commit": s.summary["engine_commit"]}
        for s in setups
    }
    return {
        name: values
        for name, values in _differences(fields).items()
        if not name.startswith(_NOT_SETTINGS)
    }


def confounds(setups: Sequence[Setup], differences: Differences, varied: set[str]) -> list[str]:
    """The differences that no benchmark id shows, and that could explain a gap as well as the intended one."""
    found = []
    for name, values in differences.items():
        if name.startswith(
            _DROPPED_BY_THE_ORIGINAL
        ):  # where it is absent it is unknown, which is not different
            parameter = name.split(".")[1]
            recorded = [
                values[s.id] for s in setups if parameter in (s.setup.get("parameters") or {})
            ]
            suspect = any(value != recorded[0] for value in recorded)
        elif name == "starting_rubric_text":
            kinds = {setup.summary["starting_rubric"] for setup in setups}
            texts = {(setup.summary["starting_rubric"], str(values[setup.id])) for setup in setups}
            suspect = "starting_rubric" not in varied and len(texts) > len(kinds)
        elif name in DECISION_MODEL:
            suspect = bool(varied.intersection(input_differences(setups)))
        else:
            suspect = name.startswith("parameters.") and not name.partition(".")[2].startswith(
                _IN_FINGERPRINT
            )
        found += [name] * suspect
    return found


def flattened(document: Document, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in document.items():
        if isinstance(value, dict) and value:
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _differences(documents: dict[str, Document]) -> Differences:
    differences = {}
    for key in sorted({key for document in documents.values() for key in document}):
        values = [document.get(key) for document in documents.values()]
        if values.count(values[0]) < len(values):
            differences[key] = dict(zip(documents, values, strict=True))
    return differences
