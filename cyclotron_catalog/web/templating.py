"""The settings and filters that the templates of the panel and of reports share."""

import re
from collections.abc import Sequence

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from cyclotron_catalog.domain.numerals import counted, percent
from cyclotron_catalog.web.wording import worded

_PHONE_CHARACTERS = 44
_CELL_PADDING = 2
_LONGEST_UNBROKEN = 14


def prepare(templates: Environment) -> None:
    """Set up an environment for the package's templates."""
    templates.undefined = StrictUndefined
    templates.trim_blocks = True
    templates.lstrip_blocks = True
    templates.filters |= {
        "worded": worded,
        "counted": counted,
        "percent": percent,
        "light_brackets": _light_brackets,
        "kind": _kind,
        "fits_a_phone": _fits_a_phone,
    }


def _light_brackets(html: Markup) -> Markup:
    """Set the evidence of a headline, which stands in brackets, lighter than its claim."""
    return Markup(re.sub(r"\([^()<]*\)", r'<span class="evidence">\g<0></span>', html))


def _kind(part: object) -> str:
    return type(part).__name__


def _fits_a_phone(rows: Sequence[Sequence[str]]) -> bool:
    """Whether a table can keep its columns on a narrow screen, if its cells wrap between words."""
    columns = list(zip(*rows, strict=False))
    width = 0
    for column in columns:
        longest = max(map(len, re.split(r"\s", " ".join(column))))
        width += min(longest, _LONGEST_UNBROKEN) + _CELL_PADDING
    return len(columns) <= 2 or width <= _PHONE_CHARACTERS
