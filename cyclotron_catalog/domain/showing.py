"""How a result shows itself in Python.

These reach up to the presentation, and only when called, so that a command never pays for them.
"""


def brief(result: object, conclusion: str) -> str:
    """The conclusion alone, for `repr`."""
    return f"<{type(result).__name__}: {conclusion}>"


def plain_text(result: object, *, details: bool = False) -> str:
    """What the command line prints, for `str`."""
    from cyclotron_catalog.presentation.notebook import as_plain_text

    return as_plain_text(result, details=details)


def markdown(result: object) -> str:
    """The same as Markdown, for a notebook."""
    from cyclotron_catalog.presentation.notebook import as_markdown

    return as_markdown(result)
