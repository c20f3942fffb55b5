"""TF-IDF of words or of characters, learned from the verdicts."""

from collections.abc import Mapping, Sequence

from cyclotron_catalog.trials.engines import Classifier, Engine, Example, linear

_FEATURES = {
    "words": {"token_pattern": r"\w+", "ngram_range": (1, 2)},
    "chars": {"analyzer": "char_wb", "ngram_range": (2, 5)},
}


class Tfidf(Engine):
    """A logistic regression on TF-IDF features."""

    presets = tuple(_FEATURES)
    learning_presets = presets
    extra = "trials"
    modules = ("sklearn",)

    def __init__(self, options: Mapping[str, str]) -> None:
        import sklearn.feature_extraction.text
        import sklearn.linear_model

        self._vectorizer = sklearn.feature_extraction.text.TfidfVectorizer

    def classifier(
        self, preset: str, labels: Mapping[str, str], examples: Sequence[Example]
    ) -> Classifier:
        vectorizer = self._vectorizer(sublinear_tf=True, **_FEATURES[preset])
        texts, verdicts = zip(*examples, strict=True)
        predict = linear.fit(vectorizer.fit_transform(texts), verdicts)
        return lambda unseen: predict(vectorizer.transform(unseen))
