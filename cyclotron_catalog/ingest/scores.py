"""The blocks of figures that recording.json and fixture.json hold, for runs and imports alike."""

from collections.abc import Iterator, Sequence

from cyclotron_catalog.domain import calibration
from cyclotron_catalog.domain.calibration import Answer
from cyclotron_catalog.domain.fixture import Prediction
from cyclotron_catalog.domain.metrics import Confusion, mean
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.recording import headline, rounded
from cyclotron_catalog.errors import InputError


def spans(cycles: int, window_size: int) -> Iterator[tuple[int, int]]:
    """The first and last cycle of each window. The last window may be short."""
    if window_size < 1:
        raise InputError(f"--window-size must be at least 1, not {window_size}")
    if cycles < window_size:
        raise InputError(
            f"{cycles} cycles are fewer than one window of {window_size}; give a smaller --window-size"
        )
    return (
        (first, min(first + window_size - 1, cycles)) for first in range(1, cycles + 1, window_size)
    )


def class_figures(confusion: Confusion[str], labels: Sequence[str]) -> Document:
    per_class = {
        label: {
            "precision": confusion.precision(label),
            "recall": confusion.recall(label),
            "f1": confusion.f1(label),
            "predicted": confusion.predicted[label],
            "actual": confusion.actual[label],
        }
        for label in labels
    }
    return {"count": confusion.n, "accuracy": confusion.accuracy, "per_class": per_class}


def confidence_figures(answers: Sequence[Answer], labels: Sequence[str]) -> Document:
    return {
        "brier": calibration.brier(answers, labels),
        "ece": calibration.ece(answers),
        "mean_confidence": mean([answer.confidence for answer in answers]),
    }


def results(fixture_windows: Sequence[Document], window_size: int) -> Document:
    """The figures over every story, from the fixture's windows."""
    windows = []
    for window in fixture_windows:
        final, raw = window.get("cyclotron", {}), window.get("decision_model", {})
        commonest = max(
            (counts["actual"] for counts in final.get("per_class", {}).values()), default=None
        )
        windows.append(
            {
                "first_cycle": window["first_cycle"],
                "last_cycle": window["last_cycle"],
                "cyclotron_accuracy": rounded(final.get("accuracy")),
                "decision_model_accuracy": rounded(raw.get("accuracy")),
                "majority_baseline": commonest and rounded(commonest / final["count"]),
            }
            | (
                {"cyclotron_right": round(final["accuracy"] * final["count"])}
                if final.get("count", 0) > 999
                else {}
            )
        )
    full = [
        w["cyclotron_accuracy"]
        for w in windows
        if w["last_cycle"] - w["first_cycle"] + 1 == window_size
    ]
    final_window, post_warm_up = headline(full)
    return {
        "windows": windows,
        "final_window_accuracy": final_window,
        "post_warm_up_accuracy": post_warm_up,
    }


def with_revealed_figures(
    results: Document, predictions: Sequence[Prediction], positive: str | None
) -> Document:
    """`results` with the figures over revealed stories added. One that is there already stays as it is."""
    windows = []
    for window in results.get("windows") or []:
        sides = _revealed(predictions[window["first_cycle"] - 1 : window["last_cycle"]])
        windows.append(_positive_class(sides, positive) | window)
    sides = _revealed(predictions)
    accuracies = {
        f"{side}_accuracy": rounded(confusion.accuracy) for side, confusion in sides.items()
    }
    return accuracies | _positive_class(sides, positive) | results | {"windows": windows}


def _revealed(predictions: Sequence[Prediction]) -> dict[str, Confusion[str]]:
    return {
        "final": Confusion((p.gold, p.final_label) for p in predictions if p.gold is not None),
        "raw": Confusion(
            (p.gold, p.raw_label)
            for p in predictions
            if p.gold is not None and p.raw_label is not None
        ),
    }


def _positive_class(sides: dict[str, Confusion[str]], label: str | None) -> Document:
    if label is None:
        return {f"{side}_publish": None for side in sides}
    return {
        f"{side}_publish": {
            "precision": rounded(confusion.precision(label)),
            "recall": rounded(confusion.recall(label)),
            "f1": rounded(confusion.f1(label) or None),  # recording.json has null for no hits
        }
        for side, confusion in sides.items()
    }
