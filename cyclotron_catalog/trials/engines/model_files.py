"""Where a sentence encoder's two files are: in a folder, or in the hub's cache on this machine."""

from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from cyclotron_catalog.errors import InputError

_HUB_GRAPH = "onnx/model.onnx"
_GRAPHS = (_HUB_GRAPH, "model.onnx")
_TOKENIZER = "tokenizer.json"


class ModelFiles(NamedTuple):
    graph: Path
    tokenizer: Path


def in_folder(folder: Path) -> ModelFiles:
    """The files of the model in this folder, which must have both."""
    graphs = [folder / name for name in _GRAPHS if (folder / name).is_file()]
    if not graphs or not (folder / _TOKENIZER).is_file():
        raise InputError(
            f"the model folder {folder} needs {_TOKENIZER}, and {' or '.join(_GRAPHS)}"
        )
    return ModelFiles(graphs[0], folder / _TOKENIZER)


def snapshot(name: str) -> Path | None:
    """The folder of a hub model's last download, which is named for its revision.

    This asks nothing of the network.
    """
    if not find_spec("huggingface_hub"):
        return None
    from huggingface_hub import try_to_load_from_cache

    tokenizer = try_to_load_from_cache(name, _TOKENIZER)
    return Path(tokenizer).parent if isinstance(tokenizer, str) else None


def download(name: str) -> None:
    """Bring both files to the hub's current revision. No stored key is read or sent."""
    from huggingface_hub import hf_hub_download

    try:
        revision = Path(hf_hub_download(name, _TOKENIZER, token=False)).parent.name
        hf_hub_download(name, _HUB_GRAPH, revision=revision, token=False)
    except Exception as error:  # what the client raises depends on its version
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"cannot download the model {name}; check its name and the network, or give "
            f"model=FOLDER with {_TOKENIZER} and {_HUB_GRAPH}. The hub's client said: {cause}"
        ) from error
