"""Collections and reviews in words."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from cyclotron_catalog.presentation.blocks import Block, Table, decimal, text
from cyclotron_catalog.presentation.formats import as_text
from cyclotron_catalog.presentation.trials import provenance

if TYPE_CHECKING:
    from cyclotron_catalog.index.collection_queries import Standing
    from cyclotron_catalog.trials.collection import AddedCollection
    from cyclotron_catalog.trials.overview import CollectionSummary, LastReview, StorySheet
    from cyclotron_catalog.trials.reviews import Recorded

_TITLE_LENGTH = 80
LISTED: Final = (
    "name",
    "stories",
    "verdicts",
    "conflicts",
    "outside_labels",
    "labels",
    "review_queue",
    "last_run",
)


def stories(count: int) -> str:
    return "1 story" if count == 1 else f"{count:,} stories"


def added(collection: AddedCollection) -> str:
    """What `collection add` says."""
    lines = [
        "{name}: {stories} stories, {verdicts} verdicts, {conflicts} conflicts".format(
            **collection
        ),
        "New in this file: {new_stories} stories and {new_decisions} decisions".format(
            **collection
        ),
        f"Columns stored as text: {text(collection['stored_columns']) or 'none'}",
        *sources(collection),
    ]
    if not collection["verdicts"]:
        lines.append("No verdicts yet: give `decision_column=` or `corpus_ids=` to supply some.")
    if collection["labels"]:
        lines.append(f"Active labels: {text(collection['labels'])}")
    if outside := collection["outside_labels"]:
        lines.append(
            f"Verdicts outside the active labels, which count as misses in a trial: {outside}"
        )
    return "\n".join(lines)


def sources(summary: CollectionSummary) -> list[str]:
    """A line for each origin of verdicts, since some labels are simulated."""
    return provenance(summary["provenance"]).splitlines()


def listing(summaries: Sequence[CollectionSummary]) -> list[Block]:
    rows = [[text(summary[column]) for column in LISTED] for summary in summaries]
    blocks: list[Block] = [Table("", LISTED, rows, "<>>>><><")]
    origins = [
        [summary["name"], str(count), source]
        for summary in summaries
        for source, count in summary["provenance"].items()
    ]
    if origins:
        blocks.append(Table("", ["name", "verdicts", "provenance"], origins, "<><"))
    return blocks


def queue_length(summary: CollectionSummary) -> str:
    sentence = f"The queue of {summary['name']} holds {stories(summary['review_queue'])}."
    if summary["unreached"]:
        return f"{sentence} The worker has yet to reach {stories(summary['unreached'])}."
    return sentence


def decided(summary: CollectionSummary) -> str:
    """How far the whole job is."""
    by_people = summary["verdicts"]
    by_worker = sum(count["worker"] for count in summary["counts"])
    return (
        f"{by_people + by_worker:,} of {stories(summary['stories'])} decided: "
        f"{by_people:,} by people and {by_worker:,} by the worker. {queue_length(summary)}"
    )


def progress(summary: CollectionSummary) -> list[Block]:
    """The opening of `collection decisions`."""
    blocks: list[Block] = ["\n".join([decided(summary), *sources(summary)])]
    if counts := summary["counts"]:
        rows = [[count["label"], str(count["person"]), str(count["worker"])] for count in counts]
        blocks.append(Table("", ["label", "by people", "by the worker"], rows))
    return blocks


def story_table(sheet: StorySheet) -> Table:
    """The stories with their text last, where its length pushes nothing aside."""
    columns = ["id", *sheet.columns[-3:], *sheet.columns[1:-3]]
    return as_text(columns, ([row[name] for name in columns] for row in sheet.rows))


def standing(story: Standing) -> str:
    """What is known of a story's label, for the person who is about to decide it."""
    if story.state == "person":
        return f"A person decided {story.label}. A new decision supersedes that."
    if story.state is None:
        return "The worker has yet to reach this story."
    score = "" if story.score is None else f", with a score of {decimal(story.score)}"
    if story.state == "worker":
        return f"The worker decided {story.label}{score}."
    if story.guess:
        return f"The engine's best guess is {story.guess}{score}."
    if score:
        return f"The worker gave no label{score}."
    return "The engine has no answer for this story."


def last_review(last: LastReview) -> str:
    if last.story_id is None:
        return f"Last: a file of decisions on {stories(last.decisions)}"
    title = last.title or last.story_id
    if len(title) > _TITLE_LENGTH:
        title = title[:_TITLE_LENGTH] + "\u2026"
    return f"Last: {last.decision} for \u201c{title}\u201d"


def reviewed(recorded: Recorded) -> str:
    if recorded.review is None:
        return f"Nothing is recorded, as the file holds no decision. {_left(recorded)}"
    sentences = [f"Recorded {_decisions(recorded)}."]
    if recorded.changed:
        sentences.append(f"That changes the verdict on {stories(recorded.changed)}.")
    return " ".join([*sentences, _left(recorded)])


def undone(recorded: Recorded) -> str:
    return f"Took back {_decisions(recorded)}. {_left(recorded)}"


def _decisions(recorded: Recorded) -> str:
    total = sum(recorded.decisions.values())
    by_label = ", ".join(f"{count:,} {label}" for label, count in recorded.decisions.items())
    return f"{total:,} {'decision' if total == 1 else 'decisions'} ({by_label})"


def _left(recorded: Recorded) -> str:
    return f"The queue of {recorded.collection} holds {stories(recorded.waiting)}."
