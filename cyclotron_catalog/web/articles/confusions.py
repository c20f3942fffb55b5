"""A recording's mistakes: the commonest first, and then the shaded matrix."""

from collections import Counter
from collections.abc import Iterator

from cyclotron_catalog.analysis.description import SideStats
from cyclotron_catalog.domain.numerals import counted
from cyclotron_catalog.presentation.blocks import Table
from cyclotron_catalog.web.articles.article import Part
from cyclotron_catalog.web.charts import Matrix, MatrixCell
from cyclotron_catalog.web.short_names import short_names

_MOST_CONFUSIONS = 10
_MOST_LABELS = 60
_ABSTAINED = "(abstained)"


def mistakes(name: str, side: SideStats) -> Iterator[Part]:
    """The confusions of the `final` or the `raw` answers. Two labels need only the matrix."""
    if not side.confusion:
        return
    if len(side.per_class) > 2 and side.right < side.n:
        yield _commonest(side)
    yield _matrix(name, side)


def _commonest(side: SideStats) -> Table:
    stories = _stories_by_gold(side)
    wrong = [cell for cell in side.confusion if cell.answer != cell.gold]
    wrong.sort(key=lambda cell: -cell.stories)
    rows = [
        [gold, answer or _ABSTAINED, f"{count:,} of {stories[gold]:,}"]
        for gold, answer, count in wrong[:_MOST_CONFUSIONS]
    ]
    title = "The confusions, commonest first"
    if len(wrong) > len(rows):
        title = f"The {len(rows)} commonest of {len(wrong):,} confusions"
    return Table(title, ["gold", "answer", "stories"], rows, "<<>")


def _matrix(name: str, side: SideStats) -> Matrix:
    labels = _most_confused(side)
    answers: list[str | None] = [*labels]
    if any(cell.answer is None for cell in side.confusion):
        answers.append(None)
    places = {answer: place for place, answer in enumerate(answers)}
    stories = _stories_by_gold(side)
    cells = {}
    for gold, answer, count in side.confusion:
        if gold in places and answer in places:
            cells[places[gold], places[answer]] = MatrixCell(count, count / stories[gold])
    caption = (
        "Each row is a gold label, and each column an answer, in the same order. Blue is right "
        "and orange is wrong; the darker, the more of the row's stories."
    )
    if len(labels) < len(side.per_class):
        caption += (
            f" Of {counted(len(side.per_class), 'label')}, these are the {len(labels)} "
            "in the commonest confusions."
        )
    if None in places:
        caption += " The last column holds the abstentions."
    title = f"Confusion matrix, {name}" if name else "Confusion matrix"
    headings = [answer or _ABSTAINED for answer in answers]
    short = short_names(labels)
    if short.pattern:
        caption += f" Each label fills the gap in {short.pattern}"
    return Matrix(title, caption, labels, headings, short.labels, cells)


def _most_confused(side: SideStats) -> list[str]:
    """The labels that the matrix has room for, in their own order."""
    cells = sorted(side.confusion, key=lambda cell: (cell.gold == cell.answer, -cell.stories))
    confused = [label for cell in cells for label in (cell.gold, cell.answer) if label]
    kept = set(list(dict.fromkeys([*confused, *side.per_class]))[:_MOST_LABELS])
    return [label for label in side.per_class if label in kept]


def _stories_by_gold(side: SideStats) -> Counter[str]:
    stories: Counter[str] = Counter()
    for cell in side.confusion:
        stories[cell.gold] += cell.stories
    return stories
