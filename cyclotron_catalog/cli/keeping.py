"""`check` and `reindex`."""

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.options import example, format_option, warn, with_catalog
from cyclotron_catalog.cli.output import emit_result, emit_rows, note, say
from cyclotron_catalog.cli.wording import worded

_NAMES_SHOWN = 20


@click.command(epilog=example("check --catalog recordings"))
@format_option()
@with_catalog
def check(catalog: Catalog, format: str) -> None:
    """Hash and recount everything, and report each fault with its remedy.

    Exits with 1 if there are errors. Warnings alone exit with 0.
    """
    findings = [finding._replace(remedy=worded(finding.remedy)) for finding in catalog.check()]
    errors = sum(finding.severity == "error" for finding in findings)
    total = f"errors: {errors}, warnings: {len(findings) - errors}"
    if format == "table":
        say(total)
        for severity, file, problem, remedy in findings:
            say(f"{severity}: {file} {problem}\n  remedy: {remedy}")
    else:
        emit_rows(format, ["severity", "file", "problem", "remedy"], findings)
        note(total)
    if errors:
        raise click.exceptions.Exit(1)


@click.command(epilog=example("reindex --rebuild"))
@click.option(
    "--rebuild",
    is_flag=True,
    help="Do not compare with the old index, so that everything counts as added.",
)
@format_option()
@with_catalog
def reindex(catalog: Catalog, rebuild: bool, format: str) -> None:
    """Make the index equal to the files, whatever happened to it.

    Every command notices changed files by itself. This also undoes what another program wrote
    to the index. Queued and running rows of the ledger are kept.
    """
    result = catalog.reindex(rebuild=rebuild)
    for problem in result.unreadable:
        warn(problem)
    lines = []
    for what, names in result._asdict().items():
        listed = f" ({worded(', '.join(names))})" if 0 < len(names) <= _NAMES_SHOWN else ""
        lines.append(f"{what}: {len(names)}{listed}")
    emit_result(format, result, ["\n".join(lines)])
