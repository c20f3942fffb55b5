"""The sentences that open a trial's result. They describe, and leave the choice to the reader."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from cyclotron_catalog.domain.statistics import ALPHA
from cyclotron_catalog.domain.trials import (
    MIN_VERDICTS,
    ConfigurationTest,
    MeasuredConfiguration,
    TrialResult,
)


def conclude(result: TrialResult) -> str:
    """Say which configurations can be told apart, and what each would miss or leave to people."""
    configurations = result["configurations"]
    drawn = len(result["verdict_ids"])
    lines = []
    if not drawn:
        lines.append("There are no verdicts yet, so there is no agreement to measure.")
    elif drawn < MIN_VERDICTS:
        lines.append(f"There are too few verdicts to judge by: {drawn}, of {MIN_VERDICTS} needed.")
    else:
        lines += _told_apart(result["tests"])
    for measured in configurations:
        lines.append(_described(measured))
    chosen = [measured["number"] for measured in configurations if measured["chosen_verdicts"]]
    if chosen:
        lines.append(
            f"No test or promise is given for {_configurations(chosen)}: the replayed run chose "
            "which of these verdicts to reveal, so they are a biased sample for it."
        )
    if target := result["target"]:
        lines += _promises(configurations, target)
    return "\n".join(lines)


def _told_apart(tests: Sequence[ConfigurationTest]) -> Iterator[str]:
    level = defaultdict(list)
    above = defaultdict(list)
    for test in tests:
        if test["p_holm"] is None or test["p_holm"] >= ALPHA:
            level[test["a"]].append(test["b"])
        elif test["only_a"] > test["only_b"]:
            above[test["a"]].append(test["b"])
        else:
            above[test["b"]].append(test["a"])
    for number, others in level.items():
        listed = _listed(others, "or")
        yield f"On these verdicts, configuration {number} cannot be told apart from {listed}."
    for number, others in sorted(above.items()):
        listed = _listed(sorted(others), "and")
        yield f"Configuration {number} clearly agrees with more of the verdicts than {listed}."


def _described(measured: MeasuredConfiguration) -> str:
    name = f"Configuration {measured['number']}"
    if measured["verdicts"] >= MIN_VERDICTS:
        sentences = [
            f"{name} agrees with {measured['agreement']:.1%} of {measured['verdicts']} verdicts.",
            _missed(measured),
        ]
    elif measured["verdicts"]:
        sentences = [f"{name} agrees with {measured['agreed']} of only {measured['verdicts']}."]
    else:
        sentences = [f"{name} is not scored: {measured['reason']}."]
    if share := measured["abstention_rate"]:
        sentences.append(f"It would leave {share:.1%} of the undecided stories to people.")
    elif measured["sample"]:
        sentences.append("It leaves none of the sample to people.")
    if unread := measured["lacking_undecided"]:
        sentences.append(f"People also get the {unread} that it cannot read.")
    return " ".join(sentences)


def _missed(measured: MeasuredConfiguration) -> str:
    per_label = measured["per_label"]
    label = _most_missed(measured, {name: own["mislabelled"] for name, own in per_label.items()})
    if label is None:
        return "It gives none of them a wrong label."
    worst = per_label[label]
    left = f" and leaves {worst['left_to_people']} to people" if worst["left_to_people"] else ""
    return (
        f"It misses `{label}` most: it gives {worst['mislabelled']} of {worst['recall']['n']} "
        f"another label{left}."
    )


def _promises(configurations: Sequence[MeasuredConfiguration], target: float) -> Iterator[str]:
    promise = f"{target * 100:g}% agreement among the answered"
    without_floor = []
    for measured in configurations:
        if not measured["verdicts"] or measured["chosen_verdicts"]:
            continue
        if measured["safe_floor"] is None:
            without_floor.append(measured["number"])
        else:
            yield _promised(measured, promise)
    if without_floor:
        verb = "has" if len(without_floor) == 1 else "have"
        subject = _configurations(without_floor).capitalize()
        yield f"{subject} {verb} no floor that is shown to keep {promise}."


def _promised(measured: MeasuredConfiguration, promise: str) -> str:
    name = f"Configuration {measured['number']}"
    floor = measured["safe_floor"]
    (there,) = [figures for figures in measured["floors"] if figures["floor"] == floor]
    sentence = f"{name} keeps {promise} at a floor of {floor:g}, covering {there['coverage']:.1%}."
    if label := _most_missed(measured, there["mislabelled"]):
        verdicts = measured["per_label"][label]["recall"]["n"]
        missed = there["mislabelled"][label]
        sentence += f" There it still gives {missed} of {verdicts} `{label}` another label."
    return sentence


def _most_missed(measured: MeasuredConfiguration, mislabelled: Mapping[str, int]) -> str | None:
    """The label whose verdicts most often get another, which a high agreement can hide."""
    shares = {
        label: count / measured["per_label"][label]["recall"]["n"]
        for label, count in mislabelled.items()
        if count
    }
    return max(shares, key=shares.__getitem__, default=None)


def _configurations(numbers: Sequence[int]) -> str:
    noun = "configuration" if len(numbers) == 1 else "configurations"
    return f"{noun} {_listed(numbers, 'and')}"


def _listed(items: Sequence[object], conjunction: str) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} {conjunction} {last}" if others else last
