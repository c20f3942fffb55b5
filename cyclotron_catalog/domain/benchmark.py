"""The benchmark: what two recordings must share for a comparison to isolate the model."""

from cyclotron_catalog.domain.encoding import fingerprint
from cyclotron_catalog.domain.names import BENCHMARK_INPUTS, Document

_TRIGGER = ("rubric_changes_every", "rubric_trigger_basis", "max_rubric_optimizations")


def run_inputs(setup: Document, cycles: int) -> Document:
    """What a run's fingerprint is made of, from the block `setup` of its recording.json."""
    parameters = setup.get("parameters") or {}
    return {
        "corpus_sha256": setup["corpus"].get("sha256"),
        "cycles": cycles,
        "optimizer_model": setup.get("optimizer_model"),
        "review_policy": setup["review"].get("policy"),
        "rubric_trigger": {key: parameters.get(key) for key in _TRIGGER},
        "selection_policy_primary": setup.get("objective") or "unspecified",
        "starting_rubric": setup.get("starting_rubric"),
        "window_size": setup.get("window_size"),
    }


def imported_inputs(corpus_sha256: str, rows: int) -> Document:
    """What an import's fingerprint is made of."""
    return dict.fromkeys(BENCHMARK_INPUTS) | {"corpus_sha256": corpus_sha256, "cycles": rows}


def benchmark(corpus_id: str | None, inputs: Document, *, has_story_ids: bool = True) -> Document:
    """The `benchmark` block of recording.json."""
    digest = fingerprint(inputs) if inputs.get("corpus_sha256") else None
    block = {"id": digest and f"{corpus_id}-{digest[:8]}", "fingerprint": digest, "inputs": inputs}
    unknown = []
    if not digest:
        unknown.append("corpus hash")
    if not has_story_ids:
        unknown.append("story ids")
    if unknown:
        return block | {"comparable": False, "reason": f"unknown {' and '.join(unknown)}"}
    return block | {"comparable": True}
