"""The options of `add` and `upgrade`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from cyclotron_catalog.domain.names import DEFAULT_WINDOW
from cyclotron_catalog.store.files import StrPath


class AddOptions(NamedTuple):
    """How to record a run. The id defaults to its folder's name, and the title to the id."""

    corpus_manifest: StrPath
    corpus: StrPath
    id: str | None = None
    title: str | None = None
    summary: str = ""
    notices: Sequence[str] = ()
    tags: Sequence[str] = ()
    mode: str | None = None
    cycles: int | None = None
    window_size: int = DEFAULT_WINDOW
    keep_columns: Sequence[str] = ()
    decision_model_price: str | None = None
    optimizer_price: str | None = None
    prices: StrPath | None = None
    engine_commit: str | None = None
    replicate_of: str | None = None
    replace: bool = False


class UpgradeOptions(NamedTuple):
    """What to upgrade older recordings from."""

    all: bool = False
    corpus: StrPath | Sequence[StrPath] = ()
    """One file or several. Each recording takes the one with its hash."""
    run_dir: StrPath | None = None
    keep_columns: Sequence[str] = ()
    on_done: Callable[[str, bool], None] | None = None
    """Called with each recording's id, and whether its files changed."""
