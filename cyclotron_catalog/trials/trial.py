"""Measuring configurations. The executor gets data and a checkpoint, and nothing that can write."""

from collections.abc import Sequence

from cyclotron_catalog.domain.metrics import Confusion, ratio
from cyclotron_catalog.domain.trials import TrialResult
from cyclotron_catalog.trials import figures
from cyclotron_catalog.trials.conclusion import conclude
from cyclotron_catalog.trials.decider import Answering, Decider
from cyclotron_catalog.trials.design import TrialDesign
from cyclotron_catalog.trials.engines import ScoredLabel
from cyclotron_catalog.trials.figures import EngineAnswers
from cyclotron_catalog.trials.models import Checkpoint, Models, batches


def run_trial(design: TrialDesign, checkpoint: Checkpoint) -> TrialResult:
    """Ask each engine once, and work out every configuration's figures from its answers."""
    backlog = design.backlog
    asking = _Questioner(design, checkpoint)
    given = {decider: asking.answers(decider) for decider in design.measurable}
    unasked = EngineAnswers({}, [], None)
    answers = {decider: given.get(design.stand_in[decider], unasked) for decider in design.deciders}
    verdicts = [backlog.verdicts[story] for story in design.verdict_ids]
    result = TrialResult(
        seed=design.seed,
        target=design.target,
        verdict_ids=design.verdict_ids,
        sample_ids=design.sample_ids,
        labels=list(backlog.labels),
        verdicts_total=len(backlog.verdicts),
        provenance=backlog.provenance,
        conflicts=backlog.conflicts,
        outside_labels=sum(label is not None and label not in backlog.labels for label in verdicts),
        majority_baseline=Confusion((label, None) for label in verdicts).majority_baseline,
        scope=len(design.scope),
        load_seconds=asking.models.load_seconds,
        engine_seconds=asking.models.engine_seconds,
        configurations=[
            figures.measure(design, number, decider, answers[decider])
            for number, decider in enumerate(design.deciders, 1)
        ],
        tests=figures.paired_tests(design, answers),
    )
    result["conclusion"] = conclude(result)
    return result


class _Questioner:
    """Puts a trial's stories to its engines, and reports the progress."""

    def __init__(self, design: TrialDesign, checkpoint: Checkpoint) -> None:
        self.models = Models()
        self._design = design
        self._checkpoint = checkpoint
        self._done = 0
        drawn = design.verdict_ids + design.sample_ids
        self._total = sum(len(decider.readable(drawn)) for decider in design.measurable)

    def answers(self, decider: Decider) -> EngineAnswers:
        """A learner answers the verdicts out of fold, and the sample from a fit on all of them."""
        self._advance(0)
        self.models.fetch(decider.engine, decider.configuration.options)
        sampled = decider.readable(self._design.sample_ids)
        if decider.learns:
            verdicts = self._out_of_fold(decider)
            if not sampled:
                return EngineAnswers(verdicts, [], None)
            production = self._fit(decider, decider.lessons)
        else:
            production = self._fit(decider, [])
            scored = decider.readable(self._design.verdict_ids)
            verdicts = dict(zip(scored, self._answer(production, scored), strict=True))
        before = self.models.engine_seconds
        sample = self._answer(production, sampled)
        seconds = self.models.engine_seconds - before  # none, if no model was called
        return EngineAnswers(verdicts, sample, ratio(seconds, len(sample)) if seconds else None)

    def _out_of_fold(self, decider: Decider) -> dict[str, ScoredLabel]:
        answers: dict[str, ScoredLabel] = {}
        for lessons, held_out in self._design.splits(decider):
            answering = self._fit(decider, lessons)
            answers.update(zip(held_out, self._answer(answering, held_out), strict=True))
        return answers

    def _fit(self, decider: Decider, lessons: Sequence[str]) -> Answering:
        self._advance(0)
        return decider.answering(self.models, lessons)

    def _answer(self, answering: Answering, stories: Sequence[str]) -> list[ScoredLabel]:
        answers: list[ScoredLabel] = []
        for batch in batches(stories):
            answers += answering(batch)
            self._advance(len(batch))
        return answers

    def _advance(self, count: int) -> None:
        self._done += count
        self._checkpoint(self._done, self._total)
