"""What the commands have in common: the catalog, the output format, progress and completion."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar

import click

from cyclotron_catalog.catalog import CATALOG_VARIABLE, INDEX_VARIABLE, LOCK_TIMEOUT_S, Catalog
from cyclotron_catalog.cli.output import FORMATS, note
from cyclotron_catalog.cli.wording import worded
from cyclotron_catalog.errors import CatalogError

Function = TypeVar("Function", bound=Callable[..., Any])
Completer = Callable[[click.Context, click.Parameter, str], list[str]]


def example(*lines: str) -> str:
    """The end of a command's help."""
    return "\b\nExample:\n" + "\n".join(f"  cyclotron-catalog {line}" for line in lines)


def stacked(*decorators: Callable[[Any], Any]) -> Callable[[Function], Function]:
    def apply(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def with_catalog(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command --catalog and its companions, and call it with the opened `Catalog`."""

    @click.option(
        "--catalog",
        type=click.Path(readable=False),
        help=f"The catalog's folder. [${CATALOG_VARIABLE}]",
    )
    @click.option(
        "--index",
        type=click.Path(readable=False),
        help=f"Keep the index in this file. [${INDEX_VARIABLE}]",
    )
    @click.option(
        "--lock-timeout",
        type=click.FloatRange(0),
        default=LOCK_TIMEOUT_S,
        metavar="SECONDS",
        help=f"How long to wait for another writer. [default: {LOCK_TIMEOUT_S:g}]",
    )
    @wraps(command)
    def opened(catalog: str | None, index: str | None, lock_timeout: float, **options: Any) -> None:
        command(
            Catalog(catalog, index=index, lock_timeout_s=lock_timeout, warn=warn, progress=Bar()),
            **options,
        )

    return opened


def warn(message: str) -> None:
    note(f"warning: {worded(message)}")


class Bar:
    """A progress bar on stderr, for a terminal only, and only for work that takes more than one step."""

    def __init__(self) -> None:
        self._bar: Any = None

    def __call__(self, task: str, done: int, total: int) -> None:
        if self._bar is None and done < total and sys.stderr.isatty():
            self._bar = click.progressbar(
                length=total, label=task, file=sys.stderr, width=20, show_eta=False
            )
            click.get_current_context().call_on_close(self._finish)
        if self._bar is not None:
            self._bar.update(done - self._bar.pos)
            if done >= total:
                self._finish()

    def _finish(self) -> None:
        if self._bar is not None:
            self._bar.render_finish()
            self._bar = None


def format_option(default: str = "table") -> Callable[[Function], Function]:
    choice = click.Choice(FORMATS, case_sensitive=False)
    return click.option(
        "--format", type=choice, default=default, show_default=True, help="How to print the result."
    )


def _completer(*columns: str) -> Completer:
    """Offer the values that recordings have in these columns of `list`."""

    def complete(ctx: click.Context, _: click.Parameter, typed: str) -> list[str]:
        with suppress(CatalogError):
            catalog = Catalog(
                ctx.params.get("catalog"), index=ctx.params.get("index"), warn=lambda _: None
            )
            cells = (cell for row in catalog.list(columns=columns) for cell in row.values() if cell)
            words = {
                word for cell in cells for word in (cell if isinstance(cell, list) else [cell])
            }
            return sorted(word for word in words if word.startswith(typed) and word.isprintable())
        return []

    return complete


complete_id, complete_benchmark = _completer("id"), _completer("benchmark_id")
complete_tag, complete_set = _completer("tags"), _completer("tags", "replicate_of")
id_argument = click.argument("id", shell_complete=complete_id)


def pairs(_: click.Context, parameter: click.Parameter, words: tuple[str, ...]) -> dict[str, str]:
    """The callback of a repeatable NAME=VALUE option."""
    for word in words:
        if "=" not in word:
            raise click.BadParameter(f"{word!r} is not {parameter.metavar}")
    return {name.strip(): value for name, _, value in (word.partition("=") for word in words)}
