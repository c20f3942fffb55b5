"""The worker: what it has to do, and deciding that a batch at a time."""

from collections.abc import Callable
from typing import NamedTuple

from cyclotron_catalog.domain.collections import Decision
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.trials import WORKER, Run, WorkerResult
from cyclotron_catalog.errors import RefusedError
from cyclotron_catalog.trials.configuration import field_text
from cyclotron_catalog.trials.decider import Decider
from cyclotron_catalog.trials.models import Checkpoint, Models, batches


class Preview(NamedTuple):
    """What the worker would do under some settings."""

    collection: str
    settings: Document
    saved: bool
    """Whether `settings` are the collection's saved settings."""
    pending: int
    outdated: int
    """Decisions from a fit on older verdicts, which `refit` redoes."""
    lacking: int
    """Undecided stories that the configuration cannot read."""
    obstacle: str | None
    """Why the worker could not run under these settings yet."""


def preview(decider: Decider) -> Preview:
    """Count the worker's work, without loading a model."""
    settings = decider.configuration.settings
    pending, outdated = decider.workload()
    return Preview(
        collection=decider.backlog.name,
        settings=settings,
        saved=settings == decider.backlog.saved.get(WORKER),
        pending=len(pending),
        outdated=len(outdated),
        lacking=decider.lacking,
        obstacle=decider.obstacle(),
    )


def require_ready(decider: Decider) -> None:
    """Refuse settings that cannot run yet."""
    if obstacle := decider.obstacle():
        raise RefusedError(f"the worker cannot run on {decider.backlog.name}: {obstacle}")


def require_as_shown(decider: Decider, shown: Preview, *, refit: bool) -> None:
    """Refuse to run other settings than those of a preview, or to decide more than it counted."""
    now = preview(decider)
    changes = []
    for field in shown.settings | now.settings:
        before = field_text(shown.settings.get(field, "not set"))
        after = field_text(now.settings.get(field, "not set"))
        if before != after:
            changes.append(f"{field} was {before} and is {after}")
    if now.pending > shown.pending:
        changes.append(f"{shown.pending} stories were pending and {now.pending} are")
    if refit and now.outdated > shown.outdated:
        changes.append(f"{shown.outdated} were from an older fit and {now.outdated} are")
    if changes:
        raise RefusedError(
            f"nothing was run, because {now.collection} changed after it was shown: "
            + "; ".join(changes)
        )


def run_worker(
    decider: Decider, run: Run, checkpoint: Checkpoint, save: Callable[[list[Decision]], None]
) -> WorkerResult:
    """Decide the pending stories. Each batch is saved as it is made, so a kill loses only one.

    They are taken in the order of their ids, in which the index stores them.
    """
    models = Models()
    models.fetch(decider.engine, decider.configuration.options)
    pending, outdated = decider.workload()
    stories = sorted(pending + outdated if run.request["refit"] else pending)
    done = 0
    abstained = 0
    checkpoint(done, len(stories))
    if stories:
        require_ready(decider)
        answering = decider.answering(models, decider.lessons)
        stamping = decider.stamping()
        fit = decider.fit
        for batch in batches(stories):
            answers = answering(batch)
            labels = decider.decide(answers)
            rows = zip(batch, labels, answers, stamping(batch), strict=True)
            save(
                [
                    Decision(story, label, score, stamp, fit, run.id, guess)
                    for story, label, (guess, score), stamp in rows
                ]
            )
            done += len(batch)
            abstained += labels.count(None)
            checkpoint(done, len(stories))
    return WorkerResult(
        settings=decider.configuration.settings,
        decided=done,
        abstained=abstained,
        load_seconds=models.load_seconds,
        engine_seconds=models.engine_seconds,
    )
