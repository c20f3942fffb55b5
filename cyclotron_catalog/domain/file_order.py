"""The names of the files of decisions, which put them in order even after a merge.

A name starts with a UTC time. A new one sorts after all that are there, so a decision supersedes
those that its maker saw even if a clock is wrong.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

_TIME = "%Y%m%dT%H%M%S%f"
_NUMBERED_BATCH = re.compile(r"\d{8}-(?P<day>\d{8})-(?P<time>\d{6})-")


def batch_order(name: str) -> str:
    """What a file of the worker's decisions is sorted by: its name, with a time in front.

    The first release began a name with a count, which says nothing across branches. Such a file
    takes the time of the run that it names.
    """
    if numbered := _NUMBERED_BATCH.match(name):
        return f"{numbered['day']}T{numbered['time']}000000-{name}"
    return name


def next_batch(names: Iterable[str], run_id: str, now: datetime) -> str:
    """The name of a run's next file. A run's files share a time, so two runs never interleave."""
    latest = max(map(batch_order, names), default="")
    run = run_id.rpartition("-")[2]
    if own := re.fullmatch(rf"(\w+)-{re.escape(run)}-(\d+)\.jsonl", latest):
        return f"{own[1]}-{run}-{int(own[2]) + 1:06}.jsonl"
    return f"{time_after(latest, now)}-{run}-000001.jsonl"


def time_after(name: str, now: datetime) -> str:
    """The start of a name that sorts after `name`: the present time, unless `name` is ahead."""
    with suppress(ValueError, OverflowError):
        named = datetime.strptime(name.partition("-")[0], _TIME).replace(tzinfo=UTC)
        now = max(now, named + timedelta(microseconds=1))
    return now.strftime(_TIME)
