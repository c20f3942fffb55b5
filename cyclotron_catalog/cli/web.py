"""`report` and `serve`, which need the extra [web]."""

from importlib.util import find_spec
from typing import Any

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.comparing import comparison_options, disagreements_option
from cyclotron_catalog.cli.ledger import cancellable
from cyclotron_catalog.cli.options import example, with_catalog
from cyclotron_catalog.cli.output import note, say
from cyclotron_catalog.errors import RefusedError


def _require_extra() -> None:
    if not all(map(find_spec, ["flask", "matplotlib", "waitress"])):
        raise RefusedError(
            'this command needs the extra [web]: in the checkout, run pip install ".[web]"'
        )


@click.command(
    epilog=example("report blank-start curated-start --vary starting_rubric --output starts.html")
)
@comparison_options
@disagreements_option(50)
@click.option(
    "--output", "-o", required=True, type=click.Path(dir_okay=False), help="The HTML file to write."
)
@with_catalog
def report(catalog: Catalog, ids: tuple[str, ...], output: str, **options: Any) -> None:
    """Write one self-contained page with plots, to share.

    One recording is described; several are compared, under the rules of `compare`.
    """
    _require_extra()
    from cyclotron_catalog.web.report import write_report

    write_report(catalog, *ids, output=output, **options)
    say(f"wrote {output}")


@click.command(epilog=example("serve --port 8700"))
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8700,
    show_default=True,
    help="0 takes a free one.",
)
@with_catalog
def serve(catalog: Catalog, port: int) -> None:
    """Serve the panel on 127.0.0.1, and execute its queued runs."""
    _require_extra()
    from cyclotron_catalog.web.server import serve

    given = click.get_current_context().params
    with cancellable():
        serve(catalog.path, port, note, index=given["index"], lock_timeout_s=given["lock_timeout"])
