"""Which runs share a setup, though the older ones kept fewer of their settings."""

from collections.abc import Mapping

from cyclotron_catalog.domain.settings import Settings


def group_by_settings(runs: Mapping[str, Settings]) -> list[list[str]]:
    """Gather the ids of each setup's runs. A group starts with a run of which the most is known.

    An older run joins a group only if it could belong to no other.
    """
    alike: dict[str, list[str]] = {}
    for id, settings in runs.items():
        alike.setdefault(settings.key, []).append(id)

    def how_much_is_known(ids: list[str]) -> tuple[bool, int]:
        settings = runs[ids[0]]
        return settings.complete, len(settings.values)

    groups: list[list[str]] = []
    for ids in sorted(alike.values(), key=how_much_is_known, reverse=True):
        settings = runs[ids[0]]
        homes = []
        if not settings.complete:
            homes = [group for group in groups if not settings.differ_from(runs[group[0]])]
        if len(homes) == 1:
            homes[0] += ids
        else:
            groups.append(ids)
    return groups
