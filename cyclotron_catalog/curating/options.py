"""The options of the commands that look after recordings."""

from collections.abc import Sequence
from typing import TypedDict


class EditOptions(TypedDict, total=False):
    """What `edit` changes. What is not given stays as it is."""

    title: str | None
    summary: str | None
    notices: Sequence[str] | None
    """They replace the whole list."""
    tags: Sequence[str] | None
    """They replace the whole list."""
    add_notices: Sequence[str]
    add_tags: Sequence[str]
    remove_tags: Sequence[str]
    replicate_of: str | None
    """The set of repeated runs that the recording belongs to. An empty name takes it out."""
