"""A synthetic corpus, whose headlines are assembled from word lists."""

import random

from cyclotron_catalog.domain.names import Document

_PLACES = (
    "Harbour",
    "Valley",
    "Northside",
    "Old town",
    "Lakeside",
    "Hilltop",
    "Riverside",
    "Market street",
)
_SUBJECTS = (
    "library",
    "clinic",
    "ferry",
    "school",
    "orchard",
    "museum",
    "bakery",
    "stadium",
    "theatre",
    "railway",
)
_NEWS = {
    "publish": (
        "reopens",
        "wins an award",
        "hires more staff",
        "doubles its visitors",
        "plants a garden",
    ),
    "reject": (
        "closes",
        "loses its grant",
        "delays repairs",
        "raises its fees",
        "faces an inquiry",
    ),
}
_TIMES = ("this week", "after a vote", "for the winter", "again", "at last", "ahead of the fair")


def stories(count: int) -> list[Document]:
    """The first `count` stories. About 38% are `publish`, and `place` is a field to slice by.

    One headline in ten points the wrong way, so no learner can be perfect.
    """
    rng = random.Random(0)
    rows: list[Document] = []
    for number in range(1, count + 1):
        label, other = ("reject", "publish") if rng.random() > 0.38 else ("publish", "reject")
        news = rng.choice(_NEWS[label if rng.random() < 0.9 else other])
        place = rng.choice(_PLACES)
        title = f"{place} {rng.choice(_SUBJECTS)} {news} {rng.choice(_TIMES)}"
        rows.append(
            {
                "id": f"story-{number:05}",
                "title": title,
                "text": f"Synthetic report {number}: {title}.",
                "place": place,
                "source_url": None,
                "license": "CC0-1.0",
                "license_url": None,
                "simulated_label": label,
            }
        )
    return rows
