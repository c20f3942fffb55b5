"""Wording the parameters that a message names as the controls that set them."""

import re

from markupsafe import Markup

from cyclotron_catalog.errors import reworded, split_at_code

# A parameter that is not here is worded as its name: `id_column=` is "Id column".
_CONTROLS = {
    "force": "Compare anyway",
    "vary": "The experiment varies",
    "disclose_labels": "Publish, and disclose the labels",
    "since": "Created since",
    "by": "Arms by",
    "time_limit_s": "Time limit",
    "sample": "Stories to sample",
    "refit": "Also redo",
}
# What the panel has in the place of a command.
_COMMANDS = {
    "`publish ID featured=True`": "\u201cFeature only this one\u201d, on that recording's page",
    "`list`": "the list of recordings",
}
_ADVICE = ("`upgrade ", "`vary=")
_MARK = "\0"  # stands on both sides of a parameter's name, between the two steps of `worded`


def control(parameter: str) -> str:
    """The label of the control that sets a parameter."""
    return _CONTROLS.get(parameter, parameter.replace("_", " ").capitalize())


def worded(message: object) -> Markup:
    """A message as HTML, with its parameters as controls and its commands as code."""
    pieces = split_at_code(str(message).replace(_MARK, ""))
    html = Markup()
    for prose, code in zip(pieces[::2], pieces[1::2], strict=False):
        marked = reworded(code, lambda name: f"{_MARK}{name}{_MARK}").strip("`")
        if marked.startswith(_MARK):
            html += re.sub("give $", "choose ", prose)
        else:
            html += prose
        html += _COMMANDS.get(code) or _quoted(marked)
    return html + pieces[-1]


def with_advice(sentence: str) -> Markup:
    """A sentence of a result as HTML.

    It may quote a label or a rubric, whose backticks are the user's own. So only the advice that a
    page of results can give is worded: to upgrade a recording, or to declare what varies.
    """
    html = Markup()
    for position, piece in enumerate(split_at_code(sentence)):
        is_advice = position % 2 == 1 and piece.startswith(_ADVICE)
        html += worded(piece) if is_advice else piece
    return html


def _quoted(text: str) -> Markup:
    """What stood between backticks: a command, parameters, or a command with its parameters."""
    command, *rest = text.split(_MARK)
    settings = list(zip(rest[::2], map(str.strip, rest[1::2]), strict=False))
    code = Markup("<code>{}</code>").format(command.strip())
    if not settings:
        return code
    if command.strip():
        return code + f", giving {' and '.join(_in_words(*setting) for setting in settings)}"
    controls = []
    for name, value in settings:
        label = f"{control(name)}: {value}" if value else control(name)
        controls.append(f"\u201c{label}\u201d")
    return Markup.escape(" and ".join(controls))


def _in_words(parameter: str, value: str) -> str:
    """Say a command's parameter, which has no control. A placeholder such as FILE is left out."""
    name = parameter.replace("_", " ")
    return f"the {name}" if value.isupper() else f"{name} {value}".strip()
