"""The engine that gives the answers that a recording stored."""

from collections.abc import Mapping
from typing import ClassVar

from cyclotron_catalog.trials.engines import Engine


class Replay(Engine):
    """The fields of a replay. It answers by story id, through `ReplayDecider`, and has no model."""

    presets = ("final", "raw")
    options: ClassVar[Mapping[str, str | None]] = {"recording": None}
    reads_text = False
