"""The `decide` worker: deciding the pending stories, a batch at a time."""

import time
from collections.abc import Callable

from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.trials import Decision
from cyclotron_catalog.errors import RefusedError
from cyclotron_catalog.trials.decider import Decider, Models, batches
from cyclotron_catalog.trials.trial import Checkpoint


def require_ready(decider: Decider) -> None:
    if obstacle := decider.obstacle(decider.lessons):
        raise RefusedError(f"the worker cannot run on {decider.backlog.name}: {obstacle}")


def run_worker(
    decider: Decider, run_id: str, refit: bool, checkpoint: Checkpoint, save: Callable[[list[Decision]], None]
) -> Document:
    """Each batch is saved as it is made, and is then no longer pending: a run that was killed is simply run again."""
    pending, outdated = decider.work
    stories = pending + outdated if refit else pending
    models, done, abstained, engine_seconds = Models(), 0, 0, 0.0
    checkpoint(done, len(stories))
    if stories:
        require_ready(decider)
        models.get(decider)
        started = time.perf_counter()
        answering = decider.answering(models, decider.lessons)
        engine_seconds = time.perf_counter() - started
        for batch in batches(stories):
            started = time.perf_counter()
            answers = answering(batch)
            engine_seconds += time.perf_counter() - started
            decisions = [
                Decision(story, decider.decide(answer), answer[1], decider.stamp(story), decider.fit, run_id)
                for story, answer in zip(batch, answers, strict=True)
            ]
            save(decisions)
            done += len(decisions)
            abstained += sum(decision.label is None for decision in decisions)
            checkpoint(done, len(stories))
    return {
        "settings": decider.configuration.settings,
        "decided": done,
        "abstained": abstained,
        "load_seconds": models.load_seconds,
        "engine_seconds": engine_seconds,
    }
