"""Wording the parameters that a message names as the controls that set them."""

from markupsafe import Markup

from cyclotron_catalog.errors import reworded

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
_COMMANDS = {"`publish ID featured=True`": "\u201cFeature only this one\u201d on its page"}
_MARK = "\0"  # stands on both sides of a parameter's name, between the two steps of `worded`


def control(parameter: str) -> str:
    """The label of the control that sets a parameter."""
    return _CONTROLS.get(parameter, parameter.replace("_", " ").capitalize())


def worded(message: object) -> Markup:
    """A message as HTML, with its parameters as controls and its commands as code."""
    text = str(message).replace(_MARK, "")
    for command, button in _COMMANDS.items():
        text = text.replace(command, button)
    marked = reworded(text, lambda name: f"{_MARK}{name}{_MARK}")
    marked = marked.replace(f"give `{_MARK}", f"choose `{_MARK}")
    pieces = marked.split("`")
    if len(pieces) % 2 == 0:  # a lone backtick is the user's own text
        pieces[-2:] = ["`".join(pieces[-2:])]
    html = Markup()
    for position, piece in enumerate(pieces):
        html += _quoted(piece) if position % 2 else piece.replace(_MARK, "")
    return html


def _quoted(text: str) -> Markup:
    """What stood between backticks: a command, parameters, or a command with its parameters."""
    command, *rest = text.split(_MARK)
    settings = list(zip(rest[::2], map(str.strip, rest[1::2]), strict=False))
    code = Markup("<code>{}</code>").format(command.strip())
    if not settings:
        return code
    if command.strip():
        # The panel has no control for a command's parameter, so it is said in words.
        given = [f"{name.replace('_', ' ')} {value}".strip() for name, value in settings]
        return code + f" (with {', '.join(given)})"
    controls = []
    for name, value in settings:
        label = f"{control(name)}: {value}" if value else control(name)
        controls.append(f"\u201c{label}\u201d")
    return Markup.escape(" and ".join(controls))
