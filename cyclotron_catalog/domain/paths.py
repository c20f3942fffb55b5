"""Noticing a local path in a text.

A path may hold spaces, so nothing here says where one ends. A text holds a path or it does not.
"""

import re
from collections.abc import Iterable
from itertools import takewhile

_URL = re.compile(r"""\b(?!file:)[a-z][a-z0-9+.-]{0,30}://[^\s/][^\s"'<>]*""", re.IGNORECASE)
_NAME = r"""[^\s/"'<>]"""
_START = r"(?:\.|[^\W\u3040-\u9fff])"
_PATH = re.compile(
    rf"""
    (?<![^\W_\u3040-\u9fff])      # not in and/or, though Chinese and Japanese leave no space
    (?<![/.)\]%$+])               # nor in ../x, (a)/(b) or 5%/10%
    (?: (?i:file):/
      | ~ (?:[a-z][\w.-]*)? /                             # ~/notes
      | [A-Za-z]: [\\/] \S                                # C:\notes
      | \\\\ [\w.?$-]+ \\                                 # \\server\share
      | /{{1,4}} {_START} {_NAME}* (?:\ [A-Z]{_NAME}*)* / # /data/notes or /My Data/notes
      | / \w {_NAME}* \. [A-Za-z]                         # /notes.txt
      | (?<![^\s("'`=:]) (?<!\d\ ) / [A-Za-z] \w\w        # /scratch, but not $5 /month
    )""",
    re.VERBOSE,
)


def holds_path(text: str) -> bool:
    """Whether the text holds an absolute path of any system. A URL is not one."""
    if "/" not in text and "\\" not in text:
        return False
    return _PATH.search(_URL.sub(" ", text)) is not None


def without_common_folder(paths: Iterable[str]) -> dict[str, str]:
    """What is left of each path after the folder that they all share.

    Paths that share only a root, such as / or C:, keep their last part alone.
    """
    parts = {path: re.split(r"[\\/]+", path.rstrip("\\/")) for path in paths}
    levels = zip(*(names[:-1] for names in parts.values()), strict=False)
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    start = shared if shared > 1 else -1
    return {path: "/".join(names[start:]) for path, names in parts.items()}
