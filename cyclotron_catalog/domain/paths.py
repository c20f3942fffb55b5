"""Noticing a local path in a text.

A path may hold spaces, so nothing here says where one ends. A text holds a path or it does not.
"""

import re
from collections.abc import Iterable
from itertools import takewhile
from urllib.parse import unquote

_UNSPACED = r"\u3040-\u9fff"
"""Chinese and Japanese, which leave no space before a path."""
_NOT_IN_WORD = rf"(?<![^\W_{_UNSPACED}])"
_OPENING = r"""\s"'`(\[{<>=:,;|*_@«\u2010-\u206f\u2190-\u21ff\u3000-\u303f\uff00-\uffef-"""
_AFTER_OPENING = rf"(?<![^{_UNSPACED}{_OPENING}]) (?<!\w[*_-])"
"""Not in and/or, ../x, (a)/(b), €/day/seat or pre-/post-/mid."""

_ROOTS = "Users|Volumes|data|etc|home|media|mnt|opt|private|root|scratch|srv|tmp|usr|var|work"
_HOMES = "HOME|HOMEPATH|USERPROFILE|APPDATA|LOCALAPPDATA|OneDrive"
_LETTER = r"""[^\s/"'<>]"""
_FOLDER = rf"(?:\.|[^\W{_UNSPACED}]) {_LETTER}* (?:\b\ [a-z]+)? (?:\ [A-Z]{_LETTER}*)*"
_PLACE = r"\b (?i: at|from|in|inside|into|see|to|under ) \ "

_FORMS = [
    rf"{_NOT_IN_WORD} (?i:file):/",
    rf"{_NOT_IN_WORD} [A-Za-z]: [\\/] \S",  # C:\notes
    rf"{_NOT_IN_WORD} \\\\ [\w.?$-]+ \\",  # \\server\share
    rf"{_NOT_IN_WORD} (?<!^\.) (?<!\W\.) /(?:{_ROOTS})/",  # /data/ after any sign, but not ./data/
    r"\\ (?:Users|home) \\",  # \Users\ after anything
    rf"{_AFTER_OPENING} \\ \w[\w.-]{{2,}} (?:\ [\w.()-]+){{0,3}} \\ \w",  # \My Data\notes, not \d\w
    rf"{_AFTER_OPENING} ~ (?:[a-z][\w.-]*)? (?: / | \\[\w.-]+[\\.]\w )",  # ~/notes, but not ~\cite
    rf"""(?i: (?: % | \$\{{? (?:env:)? ) (?:{_HOMES}) [%}}"]* [\\/] )""",  # $HOME/notes
    rf"{_AFTER_OPENING} /{{1,4}} (?!r/) {_FOLDER} /",  # /My Data/notes, but not the forum /r/news
    rf"{_AFTER_OPENING} / \w {_LETTER}* \. [A-Za-z]",  # /notes.txt
    rf"{_AFTER_OPENING} (?<!<) /(?:{_ROOTS}) \b",  # /scratch
    rf"""(?: {_PLACE} | (?<![^\s("'`=:]) (?<!\S\ ) ) /[A-Za-z]\w\w""",  # in /acme, not good /bad
]
_PATH = re.compile("|".join(_FORMS), re.VERBOSE)

_URL = r"""(?i: \b (?!file:) [a-z][a-z0-9+.-]{0,30} :// ) [^\s/] [^\s"'<>]*"""
_ROUTE = rf"""
    (?<![^\s("'`*\u2018\u201c]) / (?: api | v\d+ (?:alpha|beta)? )
    (?: / (?!(?:{_ROOTS})/) [a-z0-9_-]++ )++ (?! [/\\] | \.?\w )
"""
"""A web service's, such as /v1/chat/completions. No disk has such a folder at its root."""
_ADDRESS = re.compile(f"{_URL} | {_ROUTE}", re.VERBOSE)
_PATH_IN_URL = re.compile(r"=(?:/Users/|/home/[^/&\s]+/|[A-Za-z]:[\\/]|file:/)|://file/")


def holds_path(text: str) -> bool:
    """Whether the text holds an absolute path of any system, even escaped. A URL is not one."""
    if "/" not in text and "\\" not in text and "%" not in text:
        return False
    return any(map(_shows_path, {text.replace("\\/", "/"), _unescaped(text)}))


def _unescaped(text: str) -> str:
    """The text without the escapes of a URL, which may be doubled, or of JSON."""
    return unquote(unquote(text)).replace("\\\\", "\\").replace("\\/", "/")


def _shows_path(text: str) -> bool:
    outside_addresses = _ADDRESS.sub(" ", text)
    return bool(_PATH.search(outside_addresses) or _PATH_IN_URL.search(text))


def without_common_folder(paths: Iterable[str]) -> dict[str, str]:
    """What is left of each path after the folder that they all share.

    Paths that share only a root, such as / or C:, keep their last part alone.
    """
    parts = {path: re.split(r"[\\/]+", _unescaped(path).rstrip("\\/")) for path in paths}
    levels = zip(*(names[:-1] for names in parts.values()), strict=False)
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    start = shared if shared > 1 else -1
    return {path: "/".join(names[start:]) for path, names in parts.items()}
