"""A sentence encoder on ONNX Runtime. Only a graph and a tokenizer are loaded: neither can hold code."""

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from cyclotron_catalog.errors import InputError
from cyclotron_catalog.trials.engines import Classifier, Engine, Example, linear

_GRAPHS = ("onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_MAX_TOKENS = 256
_TEXTS_PER_CALL = 32
_TEMPERATURE = 0.05  # the usual scale of cosine similarities in training sentence encoders


class Embedding(Engine):
    presets, learning_presets = ("zero-shot", "learned"), ("learned",)
    options: ClassVar[Mapping[str, str | None]] = {"model": "Xenova/all-MiniLM-L6-v2"}
    fewest_labels = 2  # a lone label would be nearest to every text, with a score of 1
    extra, modules = "embedding", ("onnxruntime", "tokenizers", "huggingface_hub", "sklearn")

    @classmethod
    def resolve(cls, options: Mapping[str, str]) -> Mapping[str, str]:
        folder = Path(os.path.expanduser(options["model"]))
        if os.path.isdir(folder):
            _folder_files(folder)
            return {"model": str(folder.resolve())}
        if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", options["model"]):
            raise InputError(
                f"the model {options['model']!r} is neither a folder nor a hub name such as OWNER/NAME"
            )
        return options

    @classmethod
    def version(cls, options: Mapping[str, str]) -> str | None:
        """A folder can be given other weights under the same name."""
        folder = Path(options["model"])
        if not folder.is_absolute():
            return None
        return " ".join(
            hashlib.sha256(path.read_bytes()).hexdigest() for path in _folder_files(folder)
        )

    def __init__(self, options: Mapping[str, str]) -> None:
        import onnxruntime
        import sklearn.linear_model  # noqa: F401 (loading is charged to the run, not to the first fit)
        from tokenizers import Padding, Tokenizer, Truncation

        model = options["model"]
        graph, tokenizer = (
            _folder_files(Path(model)) if Path(model).is_absolute() else _hub_files(model)
        )
        self._session = onnxruntime.InferenceSession(str(graph), providers=["CPUExecutionProvider"])
        editable = Tokenizer.from_file(tokenizer)
        editable.truncation, editable.padding = Truncation(_MAX_TOKENS), Padding()
        self._tokenizer = editable.compile()
        self._learned: dict[str, Any] = {}

    def classifier(
        self, preset: str, labels: Mapping[str, str], examples: Sequence[Example]
    ) -> Classifier:
        import numpy

        if preset == "learned":
            texts, verdicts = zip(*examples, strict=True)
            vectors = self._encode(texts)
            self._learned.update(
                zip(texts, vectors, strict=True)
            )  # each fold would encode them again
            predict = linear.fit(vectors, verdicts)
            return lambda unseen: predict(self._encode(unseen))
        descriptions = self._encode([description or name for name, description in labels.items()])

        def nearest(texts: Sequence[str]) -> Any:
            weights = numpy.exp((self._encode(texts) @ descriptions.T).astype(float) / _TEMPERATURE)
            return linear.best(weights / weights.sum(axis=1, keepdims=True), list(labels))

        return nearest

    def _encode(self, texts: Sequence[str]) -> Any:
        """The mean of each text's token vectors, at unit length. Texts of like length go together, to pad less."""
        import numpy

        new = sorted(
            {text for text in texts if text not in self._learned},
            key=lambda text: (len(text), text),
        )
        vectors: dict[str, Any] = {}
        for start in range(0, len(new), _TEXTS_PER_CALL):
            some = new[start : start + _TEXTS_PER_CALL]
            encodings = self._tokenizer.encode_batch(some)
            ids, attended = (
                numpy.array([e.ids for e in encodings]),
                numpy.array([e.attention_mask for e in encodings]),
            )
            inputs = {
                "input_ids": ids,
                "attention_mask": attended,
                "token_type_ids": numpy.zeros_like(ids),
            }
            tokens = self._session.run(
                None, {i.name: inputs[i.name] for i in self._session.get_inputs()}
            )[0]
            pooled = (tokens * attended[:, :, None]).sum(axis=1)
            vectors.update(
                zip(some, pooled / numpy.linalg.norm(pooled, axis=1, keepdims=True), strict=True)
            )
        return numpy.array(
            [vectors[text] if text in vectors else self._learned[text] for text in texts]
        )


def _folder_files(folder: Path) -> tuple[Path, Path]:
    graph = next((folder / name for name in _GRAPHS if (folder / name).is_file()), None)
    if graph is None or not (folder / _TOKENIZER).is_file():
        raise InputError(
            f"the model folder {folder} needs {_TOKENIZER}, and {' or '.join(_GRAPHS)}"
        )
    return graph, folder / _TOKENIZER


def _hub_files(name: str) -> tuple[Path, Path]:
    """`token=False`: no stored key is read or sent."""
    from huggingface_hub import hf_hub_download

    graph, tokenizer = (
        Path(hf_hub_download(name, file, token=False)) for file in (_GRAPHS[0], _TOKENIZER)
    )
    return graph, tokenizer
