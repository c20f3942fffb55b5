"""A report: one self-contained page, with no script and nothing to fetch."""

import os
from importlib.resources import files
from pathlib import Path
from typing import Unpack

from jinja2 import Environment, PackageLoader

from cyclotron_catalog.analysis.report_options import ReportOptions
from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.domain.options import require_declared
from cyclotron_catalog.errors import RefusedError, StorageError
from cyclotron_catalog.store.files import StrPath
from cyclotron_catalog.web import templating
from cyclotron_catalog.web.articles.article import Article
from cyclotron_catalog.web.glossary import Glossary
from cyclotron_catalog.web.sharing import shared_article

_PACKAGE = "cyclotron_catalog.web"
_STYLE_SHEETS = ("style.css", "results.css")

_templates = Environment(loader=PackageLoader(_PACKAGE), autoescape=True)
templating.prepare(_templates)


def write_report(
    catalog: Catalog, *names: str, output: StrPath, **options: Unpack[ReportOptions]
) -> None:
    """Write a report to `output`. A failure leaves an earlier file of that name as it was.

    One recording is described, and several are compared, with the options of `Catalog.compare`.
    With `arms=True` the report is a table of arms, and takes the options of `Catalog.replicates`.
    """
    if "slice" in options:
        raise RefusedError("a report has no slices, because a story's fields are private")
    require_declared(options, ReportOptions)
    path = Path(os.path.expanduser(output))
    if path.suffix.lower() not in (".html", ".htm"):
        raise RefusedError(f"{path} must end in .html, so that a slip cannot overwrite data")
    page = render(shared_article(catalog, *names, **options))
    staged = path.with_name(f".report-{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            staged.write_text(page, "utf-8")
            staged.replace(path)
        finally:
            staged.unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror}") from None


def render(article: Article) -> str:
    """The HTML of a report, for an article that `shared_article` has cleared."""
    static = files(_PACKAGE) / "static"
    style = "".join((static / name).read_text("utf-8") for name in _STYLE_SHEETS)
    template = _templates.get_template("report.html")
    return template.render(article=article, glossary=Glossary(), style=style)
