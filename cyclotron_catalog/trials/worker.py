"""The `decide` worker: deciding the pending stories, a batch at a time."""

from collections.abc import Callable

from cyclotron_catalog.domain.collections import Decision
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.errors import RefusedError
from cyclotron_catalog.trials.decider import Decider, Models, batches
from cyclotron_catalog.trials.trial import Checkpoint


def require_ready(decider: Decider) -> None:
    if obstacle := decider.obstacle(decider.lessons):
        raise RefusedError(f"the worker cannot run on {decider.backlog.name}: {obstacle}")


def run_worker(
    decider: Decider,
    run_id: str,
    refit: bool,
    checkpoint: Checkpoint,
    save: Callable[[list[Decision]], None],
) -> Document:
    """Each batch is saved as it is made, and is then no longer pending: a run that was killed is simply run again."""
    pending, outdated = decider.work
    stories = pending + outdated if refit else pending
    models, done, abstained = Models(), 0, 0
    checkpoint(done, len(stories))
    if stories:
        require_ready(decider)
        answering, fit = decider.answering(models, decider.lessons), decider.fit
        for batch in batches(stories):
            answers = answering(batch)
            labels = decider.decide(answers)
            rows = zip(batch, labels, answers, decider.stamps(batch), strict=True)
            save(
                [
                    Decision(story, label, score, stamp, fit, run_id)
                    for story, label, (_, score), stamp in rows
                ]
            )
            done, abstained = done + len(batch), abstained + labels.count(None)
            checkpoint(done, len(stories))
    return {
        "settings": decider.configuration.settings,
        "decided": done,
        "abstained": abstained,
        "load_seconds": models.load_seconds,
        "engine_seconds": models.engine_seconds,
    }
