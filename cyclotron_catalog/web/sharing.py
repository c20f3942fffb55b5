"""The article of a report, which holds only what may leave the catalog."""

import os
from collections.abc import Sequence
from typing import Any

from cyclotron_catalog.analysis.arms.results import ArmOptions
from cyclotron_catalog.analysis.comparison import Comparison
from cyclotron_catalog.analysis.options import (
    CorpusOptions,
    Cycles,
    PairOptions,
    ScoringOptions,
    cycle_range,
)
from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.domain.names import Document, is_id
from cyclotron_catalog.domain.options import is_set, option_names
from cyclotron_catalog.domain.privacy import cleared
from cyclotron_catalog.errors import InputError, RefusedError
from cyclotron_catalog.index import browsing
from cyclotron_catalog.web.articles.arms import about_arms
from cyclotron_catalog.web.articles.article import Article
from cyclotron_catalog.web.articles.comparison import DISAGREEMENTS, about_comparison
from cyclotron_catalog.web.articles.recording import about_recording

PRIVATE = "kept private"

_OF_ONE = (*option_names(ScoringOptions), *option_names(CorpusOptions))
_OF_SEVERAL = option_names(PairOptions)
_OF_ARMS = option_names(ArmOptions)
_ONLY_OF_ARMS = set(_OF_ARMS) - set(_OF_SEVERAL)
_HARMLESS_TO_ONE = ("vary", "force", "disagreements")


def shared_article(catalog: Catalog, *names: str, arms: bool = False, **options: Any) -> Article:
    """The article on one recording, on several, or on a table of arms.

    An option that only a table of arms has makes it one, as `arms` does.
    """
    given = {name: value for name, value in options.items() if is_set(value) and value != ""}
    if arms or given.keys() & _ONLY_OF_ARMS:
        _require_only(given, _OF_ARMS, "a table of arms")
        return _on_arms(catalog, names, given)
    if len(set(names)) > 1 or given.keys() & {"benchmark", "baseline"}:
        _require_only(given, _OF_SEVERAL, "a comparison")
        return _on_several(catalog, names, {"disagreements": DISAGREEMENTS} | given)
    if not names:
        raise InputError("name one or more recordings, or give `benchmark=` or `arms=True`")
    _require_only(given, _OF_ONE + _HARMLESS_TO_ONE, "one recording")
    return _on_one(catalog, names[0], {name: given[name] for name in _OF_ONE if name in given})


def _require_only(given: dict[str, Any], allowed: Sequence[str], subject: str) -> None:
    for name in given:
        if name not in allowed:
            raise InputError(f"a report on {subject} does not take `{name}=`")


def _require_recording(name: str) -> None:
    """Refuse a name that `compare` would read as a file."""
    if not is_id(name) and os.path.isfile(name):
        raise InputError(f"a report is on recordings, so `import` the file {name} first")


def _on_one(catalog: Catalog, id: str, options: dict[str, Any]) -> Article:
    _require_recording(id)
    document = catalog.show(id)
    stats = catalog.stats(document["id"], **options)._replace(advice=[])
    _require_whole_windows(catalog, [document], options.get("cycles"))
    settings = dict.fromkeys((document.get("source") or {}).get("settings") or {}, PRIVATE)
    return about_recording(*cleared((stats, document, settings), [document]))


def _on_several(catalog: Catalog, ids: Sequence[str], options: dict[str, Any]) -> Article:
    for name in filter(None, [*ids, options.get("baseline")]):
        _require_recording(name)
    result = catalog.compare(*ids, **options)
    documents = [catalog.show(entry.id) for entry in result.recordings]
    _require_whole_windows(catalog, documents, options.get("cycles"))
    return about_comparison(cleared(_without_private_part(result), documents))


def _without_private_part(result: Comparison) -> Comparison:
    """The result without unrevealed labels, private values, and advice meant for its owner."""
    differences = dict(result.differences)
    for name in result.private:
        differences[name] = dict.fromkeys(differences[name], PRIVATE)
    disagreements = [
        story if story.revealed else story._replace(gold=None) for story in result.disagreements
    ]
    return result._replace(differences=differences, disagreements=disagreements, advice=[])


def _on_arms(catalog: Catalog, sets: Sequence[str], options: dict[str, Any]) -> Article:
    result = catalog.replicates(*sets, public=True, **options)
    documents = [catalog.show(id) for arm in result.sets for id in arm.values]
    _require_whole_windows(catalog, documents, options.get("cycles"))
    if result.forced:  # its reasons may quote private values
        result = result._replace(forced=["These runs differ in more than the experiment declares"])
    return about_arms(cleared(result, documents))


def _require_whole_windows(
    catalog: Catalog, documents: Sequence[Document], cycles: Cycles | str | None
) -> None:
    """Refuse a range that cuts a window of a run with unrevealed stories.

    The figures of two such ranges could single a story out, and so give its label away.
    """
    if not cycles:
        return
    runs = [document["id"] for document in documents if document.get("kind") != "imported"]
    for id in runs:
        windows = browsing.windows_of_unrevealed(catalog.index, id)
        if windows is None:
            continue
        refusal = (
            f"{id} has unrevealed stories, whose labels a part of a window could give away, "
            "so a report takes only its whole windows"
        )
        if not windows:
            raise RefusedError(refusal)
        firsts, lasts = zip(*windows, strict=True)
        first, last = cycle_range(cycles, id, lasts[-1])
        if first not in firsts or last not in lasts:
            raise RefusedError(f"{refusal}, as in `cycles={firsts[-1]}:{lasts[-1]}`")
