"""The options of `add` and `upgrade`."""

from collections.abc import Callable, Sequence
from typing import Required, TypedDict

from cyclotron_catalog.store.files import StrPath


class AddOptions(TypedDict, total=False):
    """How to record a run. The id defaults to its folder's name, and the title to the id."""

    corpus_manifest: Required[StrPath]
    corpus: Required[StrPath]
    id: str | None
    title: str | None
    summary: str
    notices: Sequence[str]
    tags: Sequence[str]
    mode: str | None
    cycles: int | None
    window_size: int
    """By default `DEFAULT_WINDOW`."""
    keep_columns: Sequence[str]
    decision_model_price: str | None
    optimizer_price: str | None
    prices: StrPath | None
    engine_commit: str | None
    replicate_of: str | None
    replace: bool


class UpgradeOptions(TypedDict, total=False):
    """What to upgrade older recordings from."""

    all: bool
    corpus: StrPath | Sequence[StrPath]
    """One file or several. Each recording takes the one with its hash."""
    run_dir: StrPath | None
    keep_columns: Sequence[str]
    on_done: Callable[[str, bool], None] | None
    """Called with each recording's id, and whether its files changed."""
