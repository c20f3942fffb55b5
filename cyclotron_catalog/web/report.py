"""One self-contained page: no script, and nothing to fetch."""

import base64
import os
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.errors import RefusedError, StorageError
from cyclotron_catalog.store.files import StrPath
from cyclotron_catalog.web import charts
from cyclotron_catalog.web.articles import Chart, about
from cyclotron_catalog.web.wording import worded

TEMPLATE_OPTIONS: dict[str, Any] = {
    "undefined": StrictUndefined,
    "trim_blocks": True,
    "lstrip_blocks": True,
}


def render_report(catalog: Catalog, *ids: str, **options: Any) -> str:
    """The HTML of a report on one recording or on several. `options` are those of `Catalog.compare`."""

    def embedded(chart: Chart) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(charts.svg(chart.draw)).decode()

    templates = Environment(
        loader=PackageLoader(__package__ or ""), autoescape=True, **TEMPLATE_OPTIONS
    )
    templates.filters["worded"] = worded
    style = files(__package__).joinpath("static/style.css").read_text("utf-8")
    return templates.get_template("report.html").render(
        article=about(catalog, *ids, **options), src=embedded, style=style
    )


def write_report(catalog: Catalog, *ids: str, output: StrPath, **options: Any) -> None:
    """Write the report to `output`. A failure leaves an earlier file of that name as it was."""
    path = Path(os.path.expanduser(output))
    if path.suffix.lower() not in (".html", ".htm"):
        raise RefusedError(f"{path} must end in .html, so that a slip cannot overwrite data")
    page, staged = (
        render_report(catalog, *ids, **options),
        path.with_name(f".{path.name}.{os.getpid()}"),
    )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            staged.write_text(page, "utf-8")
            staged.replace(path)
        finally:
            staged.unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror}") from None
