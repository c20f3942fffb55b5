"""The settings and filters that the templates of the panel and of reports share."""

import re

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from cyclotron_catalog.domain.numerals import counted, percent
from cyclotron_catalog.presentation.blocks import Table
from cyclotron_catalog.web.tables import fits_a_phone, in_pieces
from cyclotron_catalog.web.wording import with_advice, worded

_INNER_BRACKETS = r"\([^()<]*\)"
_BRACKETS = rf"\((?:[^()<]|{_INNER_BRACKETS})*\)[.,;]?"


def prepare(templates: Environment) -> None:
    """Set up an environment for the package's templates."""
    templates.undefined = StrictUndefined
    templates.trim_blocks = True
    templates.lstrip_blocks = True
    templates.filters |= {
        "worded": worded,
        "with_advice": with_advice,
        "counted": counted,
        "percent": percent,
        "light_brackets": _light_brackets,
        "kind": _kind,
        "in_pieces": in_pieces,
        "fits_a_phone": fits_a_phone,
    }


def _light_brackets(html: Markup) -> Markup:
    """Set the evidence of a headline, which stands in brackets, lighter than its claim."""
    return Markup(re.sub(_BRACKETS, r'<span class="evidence">\g<0></span>', str(html)))


def _kind(part: object) -> str:
    """The name of a part's class, by which a template draws it. Every table is drawn alike."""
    return "Table" if isinstance(part, Table) else type(part).__name__
