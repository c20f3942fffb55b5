"""The labels of a table's rows, and the names by which its labels are asked for."""

from collections.abc import Iterable
from typing import NamedTuple

from cyclotron_catalog.domain.labels import in_order, label_key
from cyclotron_catalog.errors import InputError, suggestion

_POSITIVE = ("1", "+1", "true", "yes", "y", "positive", "pos", "label_1", "publish")


class Labelling(NamedTuple):
    """The labels of a table's rows. None is an unknown gold label, or an abstention."""

    golds: list[str | None]
    answers: list[str | None] | None
    """None where the table has only scores."""
    actual: set[str]
    predicted: set[str]
    aliases: dict[str, str]
    """Other names that the table has for some labels, such as their numbers."""

    @property
    def labels(self) -> list[str]:
        return in_order(self.actual | self.predicted)

    @property
    def classes(self) -> list[str]:
        """The labels that a model could have meant. A stray answer is none of them."""
        return in_order(self.actual) if len(self.actual) > 1 else self.labels

    def find(self, name: str, among: Iterable[str] = ()) -> str | None:
        """The label that a user's spelling stands for."""
        labels = self.actual.union(self.predicted, among)
        if name in labels:
            return name
        wanted = label_key(name)
        return min((label for label in labels if label_key(label) == wanted), default=None)

    def positive(self, wanted: str | None, among: Iterable[str] = ()) -> str | None:
        """The label that was asked for as the positive one, which must be in the table."""
        found = self.find(wanted, among) if wanted else None
        if wanted and not found:
            hint = suggestion(wanted, self.labels, f"it has {', '.join(self.labels)[:200]}")
            raise InputError(f"the positive label {wanted!r} is not in the file{hint}")
        return found

    def usual_positive(self) -> str | None:
        """Of two labels, the one that is positive by custom, such as `1` or `yes`."""
        found = [label for label in self.classes if label_key(label) in _POSITIVE]
        is_numbered = any(label.isdecimal() and label not in ("0", "1") for label in self.classes)
        return found[0] if len(found) == 1 and len(self.classes) <= 2 and not is_numbered else None
