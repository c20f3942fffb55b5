"""Whether recordings may be compared, and what else differs between them."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple

from cyclotron_catalog.analysis.setups import Setup
from cyclotron_catalog.domain.names import BENCHMARK_INPUTS
from cyclotron_catalog.domain.numerals import listed
from cyclotron_catalog.domain.options import as_items
from cyclotron_catalog.domain.settings import MODEL_SETTINGS
from cyclotron_catalog.errors import InputError, RefusedError, bullets, suggestion

Differences = dict[str, dict[str, Any]]
"""For each setting that differs, its value in each recording. Absent and unknown are both None."""

ENGINE_COMMIT = "engine_commit"
_ALWAYS_NAMED = (*BENCHMARK_INPUTS, *MODEL_SETTINGS, "item_fields", "rubric_gate", ENGINE_COMMIT)
_GO_WITH = {"decision_model": MODEL_SETTINGS, "starting_rubric": ("starting_rubric_text",)}
"""The settings that change whenever another does, and so are varied with it."""
_HASH = "([0-9a-f]{12})[0-9a-f]{52}"


class Examination(NamedTuple):
    """What stands between some recordings and a fair comparison."""

    differences: Differences
    """The settings that differ, and the engine's commit if that does."""
    confounds: list[str]
    """The differences that nobody meant, and that could explain a gap as well as the one meant."""
    forced: list[str]
    """What would have been refused."""
    varied: list[str]
    """The settings that differ and were declared to."""
    private: list[str]
    """The differences whose values may not leave the catalog."""


def examine(
    setups: Sequence[Setup],
    vary: Sequence[str],
    force: bool,
    warn: Callable[[str], None],
    *,
    same_stories: bool = False,
    mixed: Collection[str] = (),
) -> Examination:
    """Say how the recordings differ. Different benchmarks are refused, unless varied or forced.

    `same_stories` says that imports hold the same stories, though spelled so that hashes differ.
    The settings in `mixed` differ within an arm, so they are not what sets the arms apart.
    """
    varied = varied_settings(setups, vary)
    differences = differing_settings(setups)
    if same_stories:
        differences.pop("corpus_sha256", None)
    obstacles = list(_obstacles(setups, differences, varied, same_stories))
    if obstacles and not force:
        raise RefusedError(_refusal(setups, obstacles, differences, varied))
    if obstacles:
        heading = (
            "FORCED across benchmarks, so a gap may have nothing to do with the decision model"
        )
        warn(bullets(heading, obstacles))
    private = {name for setup in setups for name in setup.settings.private}
    shown = differences | _commits(setups)
    return Examination(
        differences=shown,
        confounds=_confounds(setups, [name for name in shown if name not in mixed], varied),
        forced=obstacles,
        varied=[name for name in differences if name in varied],
        private=[name for name in differences if name in private],
    )


def setting_names(setups: Sequence[Setup]) -> list[str]:
    """Every name that may be varied among these recordings."""
    held = {name for setup in setups for name in setup.settings.values}
    return sorted(held.union(_ALWAYS_NAMED))


def matching_name(typed: str, names: Sequence[str]) -> str | None:
    """The name that the user typed, whatever its case and whatever joins its words."""

    def folded(name: str) -> str:
        return name.strip().lower().replace("-", "_").replace(" ", "_").replace(".", "_")

    if typed in names:
        return typed
    return next((name for name in names if folded(name) == folded(typed)), None)


def known_name(typed: str, names: Sequence[str], kind: str) -> str:
    """The name that the user typed, which must be one of `names`. `kind` is what they name."""
    name = matching_name(typed, names)
    if name is None:
        hint = suggestion(typed, names, f"the {kind}s are {', '.join(names)}")
        raise InputError(f"{typed!r} is not a {kind}{hint}")
    return name


def varied_settings(setups: Sequence[Setup], vary: Sequence[str]) -> set[str]:
    """The settings that `vary` names, with those that go with them."""
    known = setting_names(setups)
    varied = set()
    for typed in as_items(vary):
        name = matching_name(typed, known)
        if name is None:
            hint = suggestion(typed, known, f"they have {', '.join(known)}")
            raise InputError(f"cannot vary {typed!r}: it is no setting of these recordings{hint}")
        varied.add(name)
        varied.update(_GO_WITH.get(name, ()))
    return varied


def differing_settings(setups: Sequence[Setup]) -> Differences:
    """The settings that differ between recordings that know them."""
    differences = {}
    for name in sorted({name for setup in setups for name in setup.settings.values}):
        known = [s.settings.values.get(name) for s in setups if s.settings.knows(name)]
        if known.count(known[0]) < len(known):
            differences[name] = {setup.id: setup.settings.values.get(name) for setup in setups}
    return differences


def described(values: dict[str, Any]) -> str:
    """Say which recordings have each value of a setting."""
    holders: dict[str, list[str]] = {}
    for id, value in values.items():
        shown = re.sub(_HASH, r"\1...", json.dumps(value, ensure_ascii=False))
        holders.setdefault(shown, []).append(id)
    return "; ".join(f"{value} in {listed(ids)}" for value, ids in holders.items())


def _obstacles(
    setups: Sequence[Setup], differences: Differences, varied: Collection[str], same_stories: bool
) -> Iterator[str]:
    comparable = []
    for setup in setups:
        if setup.benchmark.get("id") and setup.benchmark.get("comparable", True):
            comparable.append(setup)
        else:
            reason = setup.benchmark.get("reason") or "it has no benchmark"
            yield f"{setup.id} is not comparable: {reason} (run `upgrade {setup.id}`)"
    inputs = [name for name in differences if name in BENCHMARK_INPUTS]
    for name in inputs:
        if name not in varied:
            yield f"{name}: {described(differences[name])}"
    all_imported = all(setup.imported for setup in setups)
    if all_imported and "corpus_sha256" in inputs and "corpus_sha256" not in varied:
        yield "the files differ in their ids or gold labels; varying that pairs the ids they share"
    ids = {setup.id: setup.benchmark["id"] for setup in comparable}
    if not inputs and not same_stories and len(set(ids.values())) > 1:
        yield f"benchmark id: {described(ids)}"


def _refusal(
    setups: Sequence[Setup], obstacles: list[str], differences: Differences, varied: Collection[str]
) -> str:
    imports = [setup.id for setup in setups if setup.imported]
    runs = [setup.id for setup in setups if not setup.imported]
    if imports and runs:
        return (
            f"imported predictions ({listed(imports)}) and runs ({listed(runs)}) do not share a "
            "benchmark. To pair their stories by id anyway, give `force=True`."
        )
    unvaried = [name for name in differences if name in BENCHMARK_INPUTS and name not in varied]
    advice = "To compare them anyway, give `force=True`."
    if unvaried:
        declared = " ".join(f"vary={name}" for name in unvaried)
        advice = f"If the experiment varies that, give `{declared}`. {advice}"
    return f"{bullets('these recordings do not share a benchmark', obstacles)}\n{advice}"


def _confounds(
    setups: Sequence[Setup], differences: Sequence[str], varied: Collection[str]
) -> list[str]:
    """The decision model is what a comparison varies, unless it is told of something else."""
    varies_more = any(name in varied and name not in MODEL_SETTINGS for name in differences)
    confounds = []
    for name in differences:
        if name in varied or name in BENCHMARK_INPUTS or name == ENGINE_COMMIT:
            continue
        if name in MODEL_SETTINGS and not varies_more:
            continue
        if name == "starting_rubric_text" and _text_follows_kind(setups):
            continue
        confounds.append(name)
    return confounds


def _text_follows_kind(setups: Sequence[Setup]) -> bool:
    """Whether starting rubrics of one kind have one text, so that the kind says it all."""
    rubrics = {
        (str(setup.setup.get("starting_rubric")), str(setup.setup.get("starting_rubric_text")))
        for setup in setups
    }
    return len(rubrics) == len(dict(rubrics))


def _commits(setups: Sequence[Setup]) -> Differences:
    commits = {setup.id: setup.summary[ENGINE_COMMIT] for setup in setups}
    return {ENGINE_COMMIT: commits} if len(set(commits.values())) > 1 else {}
