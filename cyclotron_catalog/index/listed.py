"""The type of a row of `list`. Only type checkers and users import it, so no command pays."""

from typing import Literal, TypedDict


class ListedRecording(TypedDict):
    """A row of `recording_summary`, whose columns `schema` explains.

    With `columns=`, a row has only the keys that were chosen.
    """

    id: str
    status: Literal["draft", "published", "retired"]
    featured: bool
    title: str | None
    summary: str | None
    created: str | None
    kind: str
    decision_model: str | None
    decision_provider: str | None
    decision_revision: str | None
    optimizer_model: str | None
    starting_rubric: str | None
    engine_commit: str | None
    corpus_id: str | None
    corpus_sha256: str | None
    benchmark_id: str | None
    replicate_of: str | None
    window_size: int | None
    review_policy: str | None
    stories_reviewed: int | None
    stories_total: int | None
    accuracy: float | None
    final_window_accuracy: float | None
    final_window_baseline: float | None
    post_warm_up_accuracy: float | None
    revealed_accuracy: float | None
    revealed_raw_accuracy: float | None
    first_rubric_cycle: int | None
    usd_total: float | None
    cost_estimated: bool
    objective: str | None
    decision_usd: float | None
    optimizer_usd: float | None
    seconds: float | None
    setup_key: str | None
    tags: list[str]
