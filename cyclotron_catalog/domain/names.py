"""The formats' fixed words, and the rule for ids. Every command imports this, so it stays light."""

import re
from typing import Any

from cyclotron_catalog.errors import InputError

Document = dict[str, Any]
"""A JSON object as it stands in a file, unknown keys included."""

RECORDING = "recording.json"
FIXTURE = "fixture.json"
PREDICTIONS = "predictions.jsonl"
PRIVATE = "private.jsonl"
PINNED_FILES = (FIXTURE, PREDICTIONS, PRIVATE)
RECORDING_FILES = (RECORDING, *PINNED_FILES)
LABELS = ("publish", "reject")
STATUSES = ("draft", "published", "retired")
BENCHMARK_INPUTS = (
    "corpus_sha256",
    "cycles",
    "optimizer_model",
    "review_policy",
    "rubric_trigger",
    "selection_policy_primary",
    "starting_rubric",
    "window_size",
)
RUN_METRICS = ("final_window_accuracy", "post_warm_up_accuracy", "accuracy")
UNSTATED_ORIGIN = "Of unstated origin."
DEFAULT_WINDOW = 70
DEFAULT_SAMPLE = 500
DEFAULT_MAX_VERDICTS = 2000
MAX_ID_LENGTH = 200


def is_id(text: str) -> bool:
    return len(text) <= MAX_ID_LENGTH and re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", text) is not None


def valid_id(text: str) -> str:
    """`text`, if it is safe as the name of a folder inside the catalog."""
    if not is_id(text):
        raise InputError(
            f"{text!r:.80} is not a valid id: use lower-case letters and digits joined by single "
            f"hyphens, as in blank-start-2, up to {MAX_ID_LENGTH} characters"
        )
    return text
