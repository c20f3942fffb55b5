"""Which changes of status can work on a recording, judged from its recording.json alone."""

from typing import NamedTuple

from cyclotron_catalog.domain.impossible import possible_view
from cyclotron_catalog.domain.lifecycle import Fault, publishing_gaps
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.privacy import prose_faults
from cyclotron_catalog.domain.recording import view


class Actions(NamedTuple):
    """What to offer. Publishing can still be refused for what the pinned files hold."""

    publish: bool
    feature: bool
    unfeature: bool
    unpublish: bool
    """Back to draft, from published or from retired."""
    retire: bool
    unrevealed: int
    """How many labels publishing would put at risk. Above 0, it needs `disclose_labels=True`."""
    obstacles: list[Fault]
    """What keeps a run from being published. An import has none, as it never can be."""


def actions(document: Document, *, contested: bool = False) -> Actions:
    """The actions that would change this recording. `contested`: another claims to be featured."""
    recording, impossible = possible_view(document)
    obstacles = []
    if not recording.imported:
        obstacles = [*publishing_gaps(view(document)), *prose_faults(document), *impossible]
    publishable = not recording.imported and recording.status != "retired" and not obstacles
    sole_featured = recording.status == "published" and recording.featured and not contested
    review = recording.review
    unrevealed = 0
    if recording.status == "draft" and review.stories_reviewed is not None:
        unrevealed = max(0, (review.stories_total or 0) - review.stories_reviewed)
    return Actions(
        publish=publishable and recording.status == "draft",
        feature=publishable and not sole_featured,
        unfeature=recording.featured,
        unpublish=recording.status != "draft",
        retire=recording.status != "retired",
        unrevealed=unrevealed,
        obstacles=obstacles,
    )
