"""Whether a recording's files bear out what it says, and whether they may be published.

`check`, `publish` and the export all judge by these, so that none accepts what another refuses.
"""

import json
import re
from collections.abc import Iterator
from itertools import zip_longest

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from cyclotron_catalog.domain import privacy
from cyclotron_catalog.domain.contradictions import contradictions
from cyclotron_catalog.domain.fixture import derive_predictions
from cyclotron_catalog.domain.lifecycle import ADD_AGAIN, LOST_DOCUMENT, Fault, publishing_gaps
from cyclotron_catalog.domain.names import FIXTURE, PREDICTIONS, RECORDING
from cyclotron_catalog.domain.paths import holds_path
from cyclotron_catalog.domain.recording import view
from cyclotron_catalog.store import layout
from cyclotron_catalog.store.files import Snapshot
from cyclotron_catalog.store.folder import FaultError, Folder

_JSON_STRING = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"')


class _Licensed(Struct, gc=False):
    license: object = None


class _LicensedCycle(Struct, gc=False):
    n: int
    article: _Licensed = field(default_factory=_Licensed)


class _LicensedScenario(Struct):
    cycles: list[_LicensedCycle]


class _LicensedFixture(Struct):
    scenarios: dict[str, _LicensedScenario]


def every_folder(root: str) -> list[str]:
    """The name of each folder that holds a recording, or what is left of one, in order."""
    return sorted(
        name
        for name in layout.recording_folders(root)
        if layout.holds_recording(root, name) or layout.lost_its_document(root, name)
    )


def opened(root: str, name: str) -> Folder:
    """One of `every_folder`. A recording.json that is lost or unreadable is a `FaultError`."""
    if layout.lost_its_document(root, name):
        raise FaultError(name, LOST_DOCUMENT)
    return Folder(Snapshot(root), name)


def damage(folder: Folder) -> list[Fault]:
    """The faults that a recording of any status must not have."""
    impossible = folder.impossible
    if broken_pins := folder.pin_faults():
        return impossible + broken_pins
    try:
        faults = impossible + list(_disagreements(folder))
        return faults or list(_false_figures(folder))
    except FaultError as error:
        return [*impossible, error.fault]


def publishing_faults(folder: Folder) -> list[Fault]:
    """Everything that keeps a recording off the site, whether it is a draft or published."""
    as_stated = view(folder.document)  # an impossible value is not also called missing
    gaps = list(publishing_gaps(as_stated))
    if folder.recording.imported:
        return gaps
    return [
        *gaps,
        *privacy.prose_faults(folder.document),
        *(damage(folder) or _pinned_leaks(folder)),
    ]


def draft_faults(folder: Folder, disclose_labels: bool) -> Iterator[Fault]:
    """What keeps a draft from being published, but does not take a published run off the site."""
    try:
        unrevealed = sum(cycle.actual is None for cycle in folder.scenario.cycles)
    except FaultError:
        return  # `publishing_faults` names it
    fixture = msgspec.json.decode(folder.pinned(FIXTURE), type=_LicensedFixture)
    (scenario,) = fixture.scenarios.values()
    total = len(scenario.cycles)
    unlicensed = [c.n for c in scenario.cycles if not str(c.article.license or "").strip()]
    if unlicensed:
        problem = (
            f"has no licence for {len(unlicensed)} of its {total} stories, "
            f"the first at cycle {unlicensed[0]}"
        )
        yield Fault(FIXTURE, problem, "the site needs a `license` on each story of the corpus")
    if unrevealed and not disclose_labels:
        problem = (
            f"would give away labels: {unrevealed} of its {total} stories were never revealed, "
            "and many of their labels follow from the windows' figures, which the site needs"
        )
        yield Fault(FIXTURE, problem, "if those labels may be public, give `disclose_labels=True`")


def _disagreements(folder: Folder) -> Iterator[Fault]:
    """The first cycle at which the predictions are not those that the fixture plays."""
    if FIXTURE not in folder.pins:
        return
    for played, stored in zip_longest(derive_predictions(folder.scenario), folder.predictions):
        if played and stored and played.id is None:  # `upgrade` adds ids that the fixture lacks
            stored = replace(stored, id=None)
        if played != stored:
            where = f"from cycle {played.n}" if played and stored else "in the number of cycles"
            remedy = f"restore it from git, or run `upgrade {folder.name}`"
            yield Fault(PREDICTIONS, f"disagrees with the fixture {where}", remedy)
            return


def _false_figures(folder: Folder) -> Iterator[Fault]:
    stories = folder.stories(without=[FIXTURE])
    found = contradictions(folder.document, folder.recording, stories, folder.scenario.windows)
    if found:
        more = f"; and {len(found) - 1} more" if len(found) > 1 else ""
        problem = f"states a figure that its stories contradict: {found[0]}{more}"
        yield Fault(RECORDING, problem, "correct it, or restore the file from git")


def _pinned_leaks(folder: Folder) -> Iterator[Fault]:
    """A pinned file cannot be altered on its way out, so one that holds anything private stays."""
    story_ids = (prediction.id or "" for prediction in folder.predictions)
    if path := next(filter(holds_path, story_ids), None):
        problem = f"has story ids that are local paths, such as {path!r:.200}"
        yield Fault(PREDICTIONS, problem, "only a run whose corpus has other ids can be published")
        return
    for name in folder.public_pins:
        if leak := privacy.first_leak(_strings(folder.pinned(name)), folder.document):
            problem = f"holds a local path or deployment name: {leak!r:.200}"
            yield Fault(name, problem, ADD_AGAIN)


def _strings(data: bytes) -> list[str]:
    """Each distinct string of valid JSON or JSON Lines. Most are keys, which repeat."""
    distinct = dict.fromkeys(_JSON_STRING.findall(data))
    strings: list[str] = json.loads((b"[" + b",".join(distinct) + b"]").decode(errors="replace"))
    return strings
