"""How a result shows itself in Python.

These reach up to the presentation, and only when called, so that a command never pays for them.
"""

from typing import Any


def brief(result: Any) -> str:
    """The conclusion alone, for `repr`."""
    return f"<{type(result).__name__}: {result.headline}>"


def plain_text(result: Any) -> str:
    """What the command line prints, for `str`."""
    from cyclotron_catalog.presentation.notebook import as_plain_text

    return as_plain_text(result)


def markdown(result: Any) -> str:
    """The same as Markdown, for a notebook."""
    from cyclotron_catalog.presentation.notebook import as_markdown

    return as_markdown(result)
