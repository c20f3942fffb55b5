"""Settling the metric and the positive label that a user named, or left to the recordings."""

from collections.abc import Sequence

from cyclotron_catalog.analysis.examination import known_name
from cyclotron_catalog.analysis.subject import Subject
from cyclotron_catalog.domain.metrics import METRICS, Metric
from cyclotron_catalog.domain.numerals import listed
from cyclotron_catalog.errors import InputError

_MOST_LABELS_NAMED = 12


def chosen_metric(subjects: Sequence[Subject], typed: str | None, label: str | None) -> Metric:
    """The metric that was typed, or accuracy, with the positive label where there is one."""
    name = known_name(typed or "accuracy", METRICS, "metric")
    metric = Metric(name, positive_label(subjects, label))
    if metric.needs_label and metric.positive_label is None:
        raise InputError(
            f"{name} is of one label; name it with `positive_label=LABEL`, "
            f"from {listed(_labels(subjects), _MOST_LABELS_NAMED)}"
        )
    return metric


def positive_label(subjects: Sequence[Subject], typed: str | None) -> str | None:
    """The label that was typed, in the subjects' spelling, or else the one that they declare."""
    if typed is None:
        declared = {subject.setup.positive_label for subject in subjects} - {None}
        return declared.pop() if len(declared) == 1 else None
    from cyclotron_catalog.domain.labels import label_key

    typed = str(typed)
    labels = _labels(subjects)
    if typed in labels:
        return typed
    for label in labels:
        if label_key(label) == label_key(typed):
            return label
    known = listed(labels, _MOST_LABELS_NAMED)
    raise InputError(f"no story has the label {typed!r}; the labels are {known}")


def _labels(subjects: Sequence[Subject]) -> list[str]:
    """The labels in use, and then those that are only declared."""
    from cyclotron_catalog.domain.labels import in_order

    used: set[str] = set()
    declared: set[str] = set()
    for subject in subjects:
        used.update(filter(None, {*subject.gold, *subject.final}))
        if not subject.setup.imported or subject.ranged:
            declared.update(subject.labels)
    return in_order(used) + in_order(declared - used)
