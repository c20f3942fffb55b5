"""Settling the metric and the positive label that a user named, or left to the recordings."""

from collections.abc import Sequence

from cyclotron_catalog.analysis.examination import matching_name
from cyclotron_catalog.analysis.subject import Subject
from cyclotron_catalog.domain.metrics import METRICS, Metric
from cyclotron_catalog.errors import InputError, suggestion

_MOST_LABELS_NAMED = 12


def chosen_metric(subjects: Sequence[Subject], typed: str | None, label: str | None) -> Metric:
    """The metric that was typed, or accuracy, with the positive label where there is one."""
    name = matching_name(typed or "accuracy", METRICS)
    if name is None:
        hint = suggestion(typed or "", METRICS, f"the metrics are {', '.join(METRICS)}")
        raise InputError(f"{typed!r} is not a metric{hint}")
    metric = Metric(name, positive_label(subjects, label))
    if metric.needs_label and metric.positive_label is None:
        raise InputError(
            f"{name} is of one label; name it with `positive_label=LABEL`, "
            f"from {_listed(_labels(subjects))}"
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
    raise InputError(f"no story has the label {typed!r}; the labels are {_listed(labels)}")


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


def _listed(labels: Sequence[str]) -> str:
    more = len(labels) - _MOST_LABELS_NAMED
    named = ", ".join(labels[:_MOST_LABELS_NAMED])
    return f"{named} and {more} more" if more > 0 else named
