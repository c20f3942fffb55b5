"""`check` and `reindex`."""

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.options import example, format_option, warn, with_catalog
from cyclotron_catalog.cli.output import emit_result, emit_rows, note, say

_NAMES_SHOWN = 20


@click.command(epilog=example("check --catalog recordings"))
@format_option()
@with_catalog
def check(catalog: Catalog, format: str) -> None:
    """Hash everything, and report each fault with its remedy.

    Exits with 1 if there are errors. Warnings alone exit with 0.
    """
    findings = catalog.check()
    errors = sum(finding.severity == "error" for finding in findings)
    total = f"errors: {errors}, warnings: {len(findings) - errors}"
    if format == "table":
        say(
            "\n".join(
                [
                    *(
                        f"{f.severity}: {f.file} {f.problem}\n  remedy: {f.remedy}"
                        for f in findings
                    ),
                    total,
                ]
            )
        )
    else:
        emit_rows(format, ["severity", "file", "problem", "remedy"], findings)
        note(total)
    if errors:
        raise click.exceptions.Exit(1)


@click.command(epilog=example("reindex --rebuild"))
@click.option(
    "--rebuild",
    is_flag=True,
    help="Start from nothing. Queued and running rows of the ledger are kept.",
)
@format_option()
@with_catalog
def reindex(catalog: Catalog, rebuild: bool, format: str) -> None:
    """Hash every file, and index what differs.

    Nothing needs this: every command notices changed files by itself.
    """
    result = catalog.reindex(rebuild=rebuild)
    for problem in result.unreadable:
        warn(problem)
    lines = [
        f"{what}: {len(names)}"
        + (f" ({', '.join(names)})" if 0 < len(names) <= _NAMES_SHOWN else "")
        for what, names in result._asdict().items()
    ]
    emit_result(format, result, ["\n".join(lines)])
