"""The command line. Only the module of the command that was typed is loaded."""

import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from cyclotron_catalog import __version__
from cyclotron_catalog.cli.options import example
from cyclotron_catalog.cli.output import note
from cyclotron_catalog.cli.wording import worded
from cyclotron_catalog.errors import CatalogError

_SECTIONS = {
    "Start": {"demo": "demo", "add": "adding", "import": "importing"},
    "Analyse": {"compare": "comparing", "replicates": "replicates", "stats": "stats"},
    "Look up": {
        "list": "listing",
        "show": "querying",
        "sql": "querying",
        "schema": "querying",
        "index-path": "querying",
    },
    "See": {"report": "web", "serve": "web"},
    "Tidy": {"edit": "publishing", "rename": "publishing", "remove": "publishing"},
    "Publish": {
        "publish": "publishing",
        "unpublish": "publishing",
        "retire": "publishing",
        "unfeature": "publishing",
        "export-published": "publishing",
    },
    "Decide a backlog": {
        "collection": "collections",
        "trial": "trials",
        "worker": "trials",
        "ledger": "ledger",
        "runner": "ledger",
    },
    "Maintain": {"check": "keeping", "upgrade": "adding", "reindex": "keeping"},
}
"""The sections of the help, each with its commands and the module that holds each."""

_MODULES = {name: module for section in _SECTIONS.values() for name, module in section.items()}


def _command(name: str) -> click.Command:
    members = vars(import_module(f"{__name__}.{_MODULES[name]}")).values()
    return next(m for m in members if isinstance(m, click.Command) and m.name == name)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        return _command(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for section, names in _SECTIONS.items():
            rows = [(f"{name:16}", _command(name).get_short_help_str(70)) for name in names]
            with formatter.section(section):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (CatalogError, OSError, UnicodeError) as error:
            note(f"Error: {worded(str(error))}")
            ctx.exit(getattr(error, "exit_code", 1))


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog=example("compare old.csv new.csv", "demo demo"),
)
@click.version_option(__version__, prog_name="cyclotron-catalog")
def cli() -> None:
    """Keep, query, compare and publish recorded runs of a learning classifier."""


def main() -> None:
    """Run the command line as a process of its own."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    gc.set_threshold(100_000)  # imports and bulk rows make many objects and few cycles
    try:
        cli(prog_name="cyclotron-catalog")
    finally:
        gc.freeze()  # spares the collection at exit, which costs as much as a query
