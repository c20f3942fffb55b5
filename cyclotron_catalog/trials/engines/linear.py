"""The logistic regression that the learning engines share."""

from collections.abc import Callable, Sequence
from typing import Any

from cyclotron_catalog.trials.engines import ScoredLabel


def fit(features: Any, verdicts: Sequence[str | None]) -> Callable[[Any], list[ScoredLabel]]:
    """Learn from rows of unit length. "No label applies" is a class like any other."""
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    classes = sorted(set(verdicts), key=str)
    numbers = {label: number for number, label in enumerate(classes)}
    model = LogisticRegression(max_iter=1000)
    if "alpha" in model.get_params():  # scikit-learn 1.10 names the inverse of C
        model.set_params(alpha=0.1)
    else:
        model.set_params(C=10)
    # On vectors this short, BLAS threads spend longer waiting than they save.
    with threadpool_limits(1):
        model.fit(features, [numbers[verdict] for verdict in verdicts])
    return lambda rows: best(model.predict_proba(rows), classes)


def best(probabilities: Any, classes: Sequence[str | None]) -> list[ScoredLabel]:
    """The likeliest class of each row, with its probability."""
    chosen = [classes[number] for number in probabilities.argmax(axis=1).tolist()]
    return list(zip(chosen, probabilities.max(axis=1).tolist(), strict=True))
