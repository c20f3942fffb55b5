"""A run's stories: what its cycles and its corpus each know of them."""

from collections.abc import Sequence

from msgspec.structs import replace

from cyclotron_catalog.domain.fixture import most_probable
from cyclotron_catalog.domain.privacy import without_deployment
from cyclotron_catalog.domain.stories import Story
from cyclotron_catalog.ingest.runs.billing import Billing
from cyclotron_catalog.ingest.runs.corpus import CorpusFile
from cyclotron_catalog.ingest.runs.cycles import RunCycle


def decided(cycle: RunCycle) -> Story:
    """The story with what predictions.jsonl holds of it."""
    prediction = cycle.prediction
    raw = prediction.decision_model_probabilities or None
    return Story(
        n=cycle.n,
        id=cycle.story_id,
        gold=cycle.human_label,
        revealed=cycle.revealed,
        final_label=prediction.label,
        final_probs=prediction.probabilities,
        raw_label=most_probable(raw) if raw else None,
        raw_probs=raw,
    )


def with_corpus(story: Story, corpus: CorpusFile, deployment: str | None) -> Story:
    """The story with its true label and its fields. It keeps any field that it already has."""
    id = story.id or ""
    gold = corpus.decided_in(story.n, id, story.gold).gold
    fields = without_deployment(corpus.fields.get(id, {}), deployment)
    return replace(story, gold=gold, fields=(story.fields or {}) | fields)


def with_run(
    story: Story, cycle: RunCycle, billing: Billing | None, deployment: str | None
) -> Story:
    """The story with its cycle's rubric and seconds, and its dollars if the prices are known."""
    rubric = without_deployment(cycle.rubrics[-1], deployment) if cycle.rubrics else None
    story = replace(story, rubric=rubric, seconds=cycle.seconds)
    if billing:
        story.decision_usd = round(billing.decision_model.usd(cycle.decision_calls), 12)
        story.optimizer_usd = round(billing.optimizer.usd(cycle.optimizer_calls), 12)
    return story


def has_every_rubric(cycles: Sequence[RunCycle]) -> bool:
    """Whether the log gave the text of each rubric. If not, none can be said to be in force."""
    return not any(None in cycle.rubrics for cycle in cycles)
