"""The shape of a page of results: the conclusion, then the picture, then the detail."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cyclotron_catalog.domain.numerals import counted
from cyclotron_catalog.index.browsing import RubricSpan
from cyclotron_catalog.presentation.blocks import Block
from cyclotron_catalog.web.charts import IntervalPlot, LinePlot, Matrix
from cyclotron_catalog.web.short_names import ShortNames

_LONGEST_SLUG = 100  # two of them fit the 255 bytes of a file's name


class Bullets(NamedTuple):
    items: Sequence[str]


class Rubrics(NamedTuple):
    spans: Sequence[RubricSpan]


Part = Block | Bullets | IntervalPlot | LinePlot | Matrix | Rubrics


class Section(NamedTuple):
    """A heading and what stands under it. One without parts is left out."""

    heading: str
    parts: Sequence[Part]
    folded: bool = False


class Article(NamedTuple):
    """A result, laid out for reading."""

    title: str
    headline: str
    """The result's own conclusion."""
    sections: Sequence[Section]
    file_name: str
    """What its report is called, without `.html`."""
    lead: str = ""
    cautions: Sequence[str] = ()
    remarks: Sequence[str] = ()
    """What the conclusion rests on, and what to do next."""
    names: ShortNames = ShortNames({}, "")
    """The labels of its recordings or arms."""
    ids: Sequence[str] = ()
    """The names that are recordings, and so have pages."""


def first_of(shown: int, total: int, singular: str, plural: str = "") -> str:
    """Say how many of something are shown, such as `The first 50 of 180 stories`."""
    if shown < total:
        return f"The first {shown:,} of {counted(total, singular, plural)}"
    return f"The {counted(total, singular, plural)}"


def title_of(names: Sequence[str], plural: str) -> str:
    """The title of an article on these recordings or arms."""
    return " against ".join(names) if len(names) <= 2 else f"{len(names)} {plural} compared"


def file_name(names: Sequence[str], plural: str, cycles: tuple[int, int] | None) -> str:
    """Name a report for these recordings or arms, the leader first, and for its cycles."""
    slugs = [re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:_LONGEST_SLUG] for name in names]
    name = "-against-".join(slugs)
    if len(slugs) > 2:
        name = f"{slugs[0]}-and-{len(slugs) - 1}-other-{plural}"
    return "{}-cycles-{}-to-{}".format(name, *cycles) if cycles else name


def some_of(items: Sequence[str], most: int) -> str:
    """List up to `most` items, and count the rest."""
    if len(items) <= most:
        return ", ".join(items)
    return f"{', '.join(items[: most - 1])} and {len(items) - most + 1} more"


def capitalised(text: str) -> str:
    """The text with a capital first letter. The rest may hold a label, whose case stays."""
    return text[:1].upper() + text[1:]
