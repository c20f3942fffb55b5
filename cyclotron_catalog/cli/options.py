"""What the commands have in common: the catalog, the output format, progress and completion."""

import os
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import click

from cyclotron_catalog.catalog import CATALOG_VARIABLE, INDEX_VARIABLE, LOCK_TIMEOUT_S, Catalog
from cyclotron_catalog.cli.output import FORMATS, note
from cyclotron_catalog.cli.wording import worded
from cyclotron_catalog.errors import CatalogError, InputError

Function = TypeVar("Function", bound=Callable[..., Any])
Completer = Callable[[click.Context, click.Parameter, str], list[str]]

_GATE_STATUSES = {"fail": 3, "inconclusive": 4}


def example(*lines: str) -> str:
    """The end of a command's help."""
    return "\b\nExample:\n" + "\n".join(f"  cyclotron-catalog {line}" for line in lines)


def stacked(*decorators: Callable[[Any], Any]) -> Callable[[Function], Function]:
    def apply(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def with_catalog(command: Callable[..., None], *, optional: bool = False) -> Callable[..., None]:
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
        path = catalog or os.environ.get(CATALOG_VARIABLE)
        if path:
            named = Catalog(
                path, index=index, lock_timeout_s=lock_timeout, warn=warn, progress=ProgressBar()
            )
            command(named, **options)
        elif optional:
            command(None, **options)
        else:
            raise InputError(
                f"no catalog was named: give --catalog DIR, or set ${CATALOG_VARIABLE}"
            )

    return opened


def with_optional_catalog(command: Callable[..., None]) -> Callable[..., None]:
    """`with_catalog`, for a command that is given None where no catalog is named."""
    return with_catalog(command, optional=True)


def exit_at_gate(gate: str | None) -> None:
    """End the command with the status of a gate that did not pass."""
    if gate in _GATE_STATUSES:
        raise click.exceptions.Exit(_GATE_STATUSES[gate])


def warn(message: str) -> None:
    note(f"warning: {worded(message)}")


class ProgressBar:
    """A bar on stderr, for a terminal only, and only for work that takes more than one step."""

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


def limit_option(help: str) -> Callable[[Function], Function]:
    """`--limit`. One that is too large for SQLite's integers leaves out no row either way."""

    def capped(_: click.Context, __: click.Parameter, limit: int | None) -> int | None:
        return None if limit is None else min(limit, 2**60)

    return click.option("--limit", type=click.IntRange(0), callback=capped, metavar="N", help=help)


def _completer(*columns: str) -> Completer:
    """Offer the values that recordings have in these columns of `list`."""

    def complete(ctx: click.Context, _: click.Parameter, typed: str) -> list[str]:
        try:
            path = ctx.params.get("catalog")
            catalog = Catalog(path, index=ctx.params.get("index"), warn=lambda _: None)
            rows = catalog.list(columns=columns)
        except CatalogError:
            return []
        words: set[Any] = set()
        for row in rows:
            for cell in row.values():
                words.update(cell if isinstance(cell, list) else [cell])
        known = filter(None, words)
        return sorted(word for word in known if word.startswith(typed) and word.isprintable())

    return complete


complete_id = _completer("id")
complete_benchmark = _completer("benchmark_id")
complete_tag = _completer("tags")
complete_set = _completer("tags", "replicate_of")
id_argument = click.argument("id", shell_complete=complete_id)


def pairs(_: click.Context, parameter: click.Parameter, words: tuple[str, ...]) -> dict[str, str]:
    """The callback of a repeatable NAME=VALUE option."""
    values = {}
    for word in words:
        name, equals, value = word.partition("=")
        if not equals:
            raise click.BadParameter(f"{word!r} is not {parameter.metavar}")
        values[name.strip()] = value
    return values
