"""The article on a comparison of recordings."""

from collections.abc import Iterator

from cyclotron_catalog.analysis.comparison import Comparison, Disagreement, Pair
from cyclotron_catalog.domain.names import UNSTATED_ORIGIN
from cyclotron_catalog.presentation import blocks as say
from cyclotron_catalog.presentation import comparison as words
from cyclotron_catalog.presentation import pairs
from cyclotron_catalog.presentation.blocks import Table
from cyclotron_catalog.web.articles import comparison_plots as plots
from cyclotron_catalog.web.articles.article import (
    Article,
    Part,
    Section,
    file_name,
    first_of,
    some_of,
    title_of,
)
from cyclotron_catalog.web.short_names import ShortNames, short_names

DISAGREEMENTS = 50
"""How many disagreements are listed, unless a number is asked for."""

_MOST_PAIRS = 200
_MOST_NAMED = 4
_LONGEST_VALUE = 400
_LONGEST_IN_A_SENTENCE = 60


def about_comparison(result: Comparison) -> Article:
    """Lay out the conclusion and the plots, and fold the tables."""
    result = result._replace(recordings=words.by_rank(result))
    ids = [entry.id for entry in result.recordings]
    names = short_names(ids)
    sections = [
        Section("Ranking", [plots.ranking(result)]),
        Section(f"Against {names.labels[result.reference]}", list(plots.gaps(result))),
        Section("Slices", list(pairs.slices(result))),
        plots.learning_and_cost(result, names),
        Section("Scores", list(words.figures(result)), folded=True),
        Section("Paired tests", list(_tests(result, ids)), folded=True),
        Section("Disagreements", list(_disagreements(result, names)), folded=True),
        Section("Setups", [*_differences(result, names), *_sources(result, names)], folded=True),
    ]
    return Article(
        title=title_of(ids, "recordings"),
        headline=result.headline,
        sections=sections,
        file_name=file_name(ids, "recordings", result.cycles),
        cautions=list(words.cautions(result)),
        remarks=[*_varied(result), *_advice(result)],
        names=names,
        ids=ids,
    )


def _varied(result: Comparison) -> Iterator[str]:
    """Say what the experiment varies, which is each difference that is no confound."""
    settings = []
    for setting, values in result.differences.items():
        if setting in result.confounds:
            continue
        held = list(dict.fromkeys(_value(values[entry.id]) for entry in result.recordings))
        shown = " against ".join(held) if len(held) == 2 else some_of(held, _MOST_NAMED)
        brief = all(len(value) <= _LONGEST_IN_A_SENTENCE for value in held)
        settings.append(f"{setting} ({shown})" if brief else setting)
    if settings:
        yield f"What varies: {'; '.join(settings)}."


def _advice(result: Comparison) -> list[str]:
    """The result's advice, without that to run `replicates`: a link to the arms stands for it."""
    return [line for line in result.advice if "`replicates " not in line]


def _tests(result: Comparison, ids: list[str]) -> Iterator[Part]:
    """The pairs in order of rank, so that first against second comes first."""
    places = {id: place for place, id in enumerate(ids)}
    ordered: list[Pair] = []
    for id in ids:
        own = [pair for pair in result.pairs_of(id) if places[pair.b] > places[id]]
        ordered += sorted(own, key=lambda pair: places[pair.b])
    if len(ordered) > _MOST_PAIRS:
        yield f"{first_of(_MOST_PAIRS, len(ordered), 'pair')}, in order of rank."
    yield from pairs.tests(result._replace(pairs=ordered[:_MOST_PAIRS]))


def _disagreements(result: Comparison, names: ShortNames) -> Iterator[Part]:
    stories = result.disagreements
    if not stories:
        return
    ids = list(names.labels)
    headings = ["story", "title", "gold", *(ids if len(ids) == 2 else ["answers"])]
    rows = []
    for story in stories:
        answers = [say.text(story.answers.get(id)) for id in ids]
        if len(ids) > 2:
            answers = [_camps(story, names)]
        rows.append([story.story_id, say.text(story.title), say.text(story.gold), *answers])
    if not any(story.title for story in stories):
        for row in [headings, *rows]:
            del row[1]
    shown = first_of(len(stories), result.disagreeing or 0, "story", "stories")
    yield Table(f"{shown} on which the final decisions differ", headings, rows, "<")
    if any(story.gold is None for story in stories):
        yield "A dash under gold stands for a label that is unknown or was never revealed."


def _camps(story: Disagreement, names: ShortNames) -> str:
    """Say which recordings gave each answer, the commonest answer first."""
    camps: dict[str, list[str]] = {}
    for id, label in names.labels.items():
        if id in story.answers:
            camps.setdefault(story.answers[id] or "(abstained)", []).append(label)
    ordered = sorted(camps.items(), key=lambda camp: -len(camp[1]))
    return "\n".join(f"{answer}: {some_of(labels, _MOST_NAMED)}" for answer, labels in ordered)


def _differences(result: Comparison, names: ShortNames) -> Iterator[Table]:
    rows = []
    for setting, values in result.differences.items():
        holders: dict[str, list[str]] = {}
        for id, label in names.labels.items():
            holders.setdefault(_value(values[id]), []).append(label)
        rows += [[setting, value, ", ".join(labels)] for value, labels in holders.items()]
    if rows:
        yield Table("What differs", ["setting", "value", "recordings"], rows, "<")


def _sources(result: Comparison, names: ShortNames) -> Iterator[Part]:
    """Each recording's title, and where its gold labels came from."""
    rows = [[entry.id, say.text(entry.title)] for entry in result.recordings]
    yield Table("Titles", ["recording", "title"], rows, "<")
    holders: dict[str, list[str]] = {}
    for entry in result.recordings:
        origin = entry.label_provenance or UNSTATED_ORIGIN
        holders.setdefault(origin, []).append(names.labels[entry.id])
    for origin, labels in holders.items():
        whose = f" of {', '.join(labels)}" if len(holders) > 1 else ""
        yield f"Labels{whose}: {origin}"


def _value(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_value(item)}" for key, item in value.items())
    text = "none" if value in (None, "") else say.text(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}\u2026"
