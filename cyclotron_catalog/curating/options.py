"""The options of the commands that look after recordings."""

from collections.abc import Sequence
from typing import NamedTuple


class EditOptions(NamedTuple):
    """What `edit` changes. What is not given stays as it is."""

    title: str | None = None
    summary: str | None = None
    notices: Sequence[str] | None = None
    """They replace the whole list."""
    tags: Sequence[str] | None = None
    """They replace the whole list."""
    add_notices: Sequence[str] = ()
    add_tags: Sequence[str] = ()
    remove_tags: Sequence[str] = ()
    replicate_of: str | None = None
    """The set of repeated runs that the recording belongs to. An empty name takes it out."""
