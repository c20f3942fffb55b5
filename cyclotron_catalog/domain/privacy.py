"""What may leave the catalog. `cleared` decides it, for exports, reports and downloads.

The `source` block never leaves. A private deployment's name is replaced by the model's. A local
path is never cut out of a text, since nobody can tell where it ends: prose that holds one is
refused, for its author to rewrite, and any other text that holds one is withheld whole.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import msgspec

from cyclotron_catalog.domain.deployments import FOUNDRY_MODEL, deployment_hash, mentions
from cyclotron_catalog.domain.lifecycle import Fault
from cyclotron_catalog.domain.names import RECORDING, Document
from cyclotron_catalog.domain.paths import holds_path, without_common_folder
from cyclotron_catalog.domain.recording import SCHEMA
from cyclotron_catalog.errors import RefusedError, bullets

T = TypeVar("T")

WITHHELD = "[local path]"

_RECORDED_BLOCKS = ("setup", "benchmark", "engine")
"""What `add` copies from a run. A user cannot reword it, apart from `_RECORDED_PROSE`."""
_RECORDED_PROSE = ("setup.corpus.label_provenance", "setup.starting_rubric_text")


def cleared(value: T, documents: Sequence[Document]) -> T:
    """A copy of `value` that may leave the catalog, or a `RefusedError` that says why none may.

    `documents` are the recording.json of every recording that `value` tells of. `value` is any
    nesting of records, dicts and lists, and may hold those documents. Paths in fields named
    `story_id` lose their common folder.
    """
    faults = [f"{own['id']}/{fault}" for own in documents for fault in prose_faults(own)]
    if faults:
        raise RefusedError(bullets("this would give away something private", faults))
    deployments = {deployment for own in documents for deployment in deployments_of(own)}
    stand_ins = _stand_ins(value)

    def clear(text: str, field: str | None) -> str:
        return _renamed(stand_ins.get(text, text), deployments, spare_words=field is None)

    return _mapped(value, clear, drop_source=True)


def prose_faults(document: Document) -> Iterator[Fault]:
    """What the user must reword before anything about this recording may leave."""
    id = document["id"]
    if _renamed(id, deployments_of(document)) != id:
        problem = "has the name of a private deployment in its id"
        yield Fault(RECORDING, problem, f"unpublish it, and run `rename {id} NEW`")
    for place, text in _texts(_without_source(document)):
        recorded = place.partition(".")[0] in _RECORDED_BLOCKS and place not in _RECORDED_PROSE
        if not recorded and holds_path(text):
            problem = f"has a local path in {place}: {text[:200]!r}"
            yield Fault(RECORDING, problem, "rewrite it without the path")


def first_leak(pinned_texts: Iterable[str], document: Document) -> str | None:
    """The first text of a recording's pinned file that `add` would have masked."""
    deployments = deployments_of(document)
    for text in pinned_texts:
        if holds_path(text) or _renamed(text, deployments, spare_words=True) != text:
            return text
    return None


def deployments_of(document: Document) -> set[str]:
    """The hashes of the recording's private names. The original script could store the name."""
    setup = document.get("setup") or {}
    provider = setup.get("decision_provider")
    hashes = [
        (document.get("source") or {}).get("deployment_sha256"),
        deployment_hash(provider, setup.get("decision_model")),
        deployment_hash(provider, (setup.get("decision_model_detail") or {}).get("name")),
    ]
    return set(filter(None, hashes))


def without_deployment(value: T, deployment: str | None) -> T:
    """A copy with the model's name in place of the deployment's, which `add` never stores."""
    if deployment is None:
        return value
    return _mapped(value, lambda text, field: _renamed(text, [deployment], field is None))


def masked(value: T, deployment: str | None) -> T:
    """A copy that is fit for the fixture, which is pinned and so cannot be cleared later."""
    whole = _mapped(value, lambda text, _: WITHHELD if holds_path(text) else text)
    return without_deployment(whole, deployment)


def masked_story_text(text: str, deployment: str | None) -> str:
    """`masked`, for a corpus's own words. A deployment called `production` is in no headline."""
    if holds_path(text):
        return WITHHELD
    return _renamed(text, [deployment] if deployment else [], spare_words=True)


def _texts(value: Any, place: str = "") -> Iterator[tuple[str, str]]:
    """Each string of JSON data, keys included, with its place, such as `notice[2]`."""
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, dict):
        for key, item in value.items():
            inner = f"{place}.{key}" if place else key
            yield inner, key
            yield from _texts(item, inner)
    elif isinstance(value, list):
        for position, item in enumerate(value):
            yield from _texts(item, f"{place}[{position}]")


def _stand_ins(value: object) -> dict[str, str]:
    """What to show for each text that holds a path. Different texts stay different."""
    story_ids = []
    withheld: dict[str, str] = {}

    def collect(text: str, field: str | None) -> str:
        if holds_path(text) and field == "story_id":
            story_ids.append(text)
        elif holds_path(text) and text not in withheld:
            withheld[text] = f"[local path {len(withheld) + 1}]" if withheld else WITHHELD
        return text

    _mapped(value, collect, drop_source=True)
    return withheld | without_common_folder(story_ids)


def _renamed(text: str, deployments: Collection[str], spare_words: bool = False) -> str:
    """The text with the model's name for each deployment's.

    With `spare_words`, a name that is one plain word is taken for a coincidence, and left.
    """
    for deployment in sorted(deployments):
        for place in reversed(list(mentions(text, deployment))):
            if not (spare_words and text[place].isalpha()):
                text = text[: place.start] + FOUNDRY_MODEL + text[place.stop :]
    return text


def _without_source(document: Mapping[str, Any]) -> Document:
    return {key: item for key, item in document.items() if key != "source"}


def _mapped(value: T, change: Callable[[str, str | None], str], drop_source: bool = False) -> T:
    """A copy with each string changed, and with `drop_source`, without any recording's `source`.

    `change` is also given the name of the field that holds the string, or None for a key. A type
    that this cannot look into is an error, so that nothing leaves unread.
    """

    def copy(item: Any, field: str | None) -> Any:
        if isinstance(item, str):
            return change(item, field)
        if item is None or isinstance(item, int | float | range):
            return item
        if isinstance(item, Mapping):
            if drop_source and item.get("schema") == SCHEMA:
                item = _without_source(item)
            return {copy(key, None): copy(inner, str(key)) for key, inner in item.items()}
        if isinstance(item, msgspec.Struct):
            names = item.__struct_fields__
            return type(item)(**{name: copy(getattr(item, name), name) for name in names})
        if hasattr(item, "_fields"):
            return item._make(map(copy, item, item._fields))
        if isinstance(item, list | tuple | set | frozenset):
            return type(item)(copy(inner, field) for inner in item)
        raise TypeError(f"cannot tell whether a {type(item).__name__} holds anything private")

    copied: T = copy(value, "")
    return copied
