"""A sentence encoder on ONNX Runtime. Neither its graph nor its tokenizer can hold code."""

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from cyclotron_catalog.errors import InputError
from cyclotron_catalog.trials.engines import (
    Classifier,
    Engine,
    Example,
    ScoredLabel,
    linear,
    model_files,
)

_HUB_NAME = r"\w[\w.-]*/[\w.-]+"
_MAX_TOKENS = 256
_TEXTS_PER_CALL = 32
_TEMPERATURE = 0.05  # the usual scale of cosine similarities in training sentence encoders


class Embedding(Engine):
    """Compares each text's vector with the labels' descriptions, or learns from the vectors.

    A resolved `model` is an absolute path if it is a folder, and otherwise a name on the hub.
    """

    presets = ("zero-shot", "learned")
    learning_presets = ("learned",)
    options: ClassVar[Mapping[str, str | None]] = {"model": "Xenova/all-MiniLM-L6-v2"}
    fewest_labels = 2  # a lone label would be nearest to every text, with a score of 1
    extra = "embedding"
    modules = ("onnxruntime", "tokenizers", "huggingface_hub", "sklearn")

    @classmethod
    def resolve(cls, options: Mapping[str, str]) -> Mapping[str, str]:
        model = options["model"]
        folder = Path(os.path.expanduser(model))
        if os.path.isdir(folder):
            model_files.in_folder(folder)
            return {"model": str(folder.resolve())}
        if not re.fullmatch(_HUB_NAME, model):
            raise InputError(
                f"the model {model!r} is neither a folder nor a hub name such as OWNER/NAME"
            )
        return options

    @classmethod
    def update_model(cls, options: Mapping[str, str]) -> None:
        if not os.path.isabs(options["model"]):
            model_files.download(options["model"])

    @classmethod
    def version(cls, options: Mapping[str, str]) -> str | None:
        """The hashes of a folder's files, or a hub model's revision: a name can get new weights."""
        model = options["model"]
        if os.path.isabs(model):
            files = model_files.in_folder(Path(model))
            return " ".join(hashlib.sha256(path.read_bytes()).hexdigest() for path in files)
        snapshot = model_files.snapshot(model)
        return snapshot.name if snapshot else None

    def __init__(self, options: Mapping[str, str]) -> None:
        import onnxruntime
        import sklearn.linear_model  # noqa: F401 (charged to loading, and not to the first fit)

        model = options["model"]
        snapshot = None if os.path.isabs(model) else model_files.snapshot(model)
        graph, tokenizer = model_files.in_folder(snapshot or Path(model))
        self._session = onnxruntime.InferenceSession(str(graph), providers=["CPUExecutionProvider"])
        self._tokenizer = _tokenizer(tokenizer)
        self._learned: dict[str, Any] = {}
        """The vectors of the examples, which each fold would otherwise encode again."""

    def classifier(
        self, preset: str, labels: Mapping[str, str], examples: Sequence[Example]
    ) -> Classifier:
        return self._learn(examples) if preset == "learned" else self._zero_shot(labels)

    def _learn(self, examples: Sequence[Example]) -> Classifier:
        texts, verdicts = zip(*examples, strict=True)
        vectors = self._encode(texts)
        self._learned.update(zip(texts, vectors, strict=True))
        predict = linear.fit(vectors, verdicts)
        return lambda unseen: predict(self._encode(unseen))

    def _zero_shot(self, labels: Mapping[str, str]) -> Classifier:
        import numpy

        descriptions = self._encode([description or name for name, description in labels.items()])

        def nearest(texts: Sequence[str]) -> list[ScoredLabel]:
            similarities = (self._encode(texts) @ descriptions.T).astype(float)
            weights = numpy.exp(similarities / _TEMPERATURE)
            return linear.best(weights / weights.sum(axis=1, keepdims=True), list(labels))

        return nearest

    def _encode(self, texts: Sequence[str]) -> Any:
        """A vector for each text. Texts of like length are encoded together, to pad less."""
        import numpy

        vectors = {text: self._learned[text] for text in texts if text in self._learned}
        new = sorted(set(texts) - vectors.keys(), key=lambda text: (len(text), text))
        for start in range(0, len(new), _TEXTS_PER_CALL):
            some = new[start : start + _TEXTS_PER_CALL]
            vectors.update(zip(some, self._pooled(some), strict=True))
        return numpy.array([vectors[text] for text in texts])

    def _pooled(self, texts: list[str]) -> Any:
        """The mean of each text's token vectors, at unit length."""
        import numpy

        encodings = self._tokenizer.encode_batch(texts)
        ids = numpy.array([encoding.ids for encoding in encodings])
        attended = numpy.array([encoding.attention_mask for encoding in encodings])
        offered = {
            "input_ids": ids,
            "attention_mask": attended,
            "token_type_ids": numpy.zeros_like(ids),
        }
        inputs = {wanted.name: offered[wanted.name] for wanted in self._session.get_inputs()}
        tokens = self._session.run(None, inputs)[0]
        sums = (tokens * attended[:, :, None]).sum(axis=1)
        return sums / numpy.linalg.norm(sums, axis=1, keepdims=True)


def _tokenizer(path: Path) -> Any:
    """Load a tokenizer that truncates each text, and pads it to the longest of its batch.

    Version 1 of `tokenizers` changed how this is done, and other libraries still pin version 0.
    """
    import tokenizers

    tokenizer: Any = tokenizers.Tokenizer.from_file(str(path))
    if tokenizers.__version__.startswith("0."):
        tokenizer.enable_truncation(_MAX_TOKENS)
        tokenizer.enable_padding()
        return tokenizer
    tokenizer.truncation = tokenizers.Truncation(_MAX_TOKENS)
    tokenizer.padding = tokenizers.Padding()
    return tokenizer.compile()
