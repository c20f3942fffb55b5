"""One synthetic model's predictions, as different tools write them, give the same figures.

Each table is read with no option, or is refused once with options that then read it.
"""

import csv
import io
import json
import math
import random
from typing import NamedTuple

import pytest

from cyclotron_catalog.ingest.predictions.importing import read_models
from cyclotron_catalog.ingest.predictions.options import UnclearTableError

# Neither is in alphabetical order, so a reader that assumes one goes wrong.
NAMES = {2: ["ok", "fraud"], 3: ["setosa", "virginica", "hybrid"]}


class Answered(NamedTuple):
    """A story by the numbers of its labels, with the forms in which tools write its parts."""

    n: int
    y: int
    p: list[float]

    hat = property(lambda self: self.p.index(max(self.p)))
    gold = property(lambda self: NAMES[len(self.p)][self.y])
    answer = property(lambda self: NAMES[len(self.p)][self.hat])
    named = property(lambda self: dict(zip(NAMES[len(self.p)], self.p, strict=True)))
    logits = property(lambda self: [math.log(p) + 2 for p in self.p])

    def each(self, heading, start=None):
        """A column for each label, by its name or by its number from `start`."""
        names = self.named if start is None else range(start, start + len(self.p))
        return {heading.format(name): p for name, p in zip(names, self.p, strict=True)}


def answered(labels):
    draw = random.Random(labels)
    stories = []
    for n in range(60):
        y = draw.randrange(labels)
        weights = [draw.random() + 0.05 for _ in range(labels)]
        weights[y] += 0.5
        stories.append(Answered(n, y, [round(w / sum(weights), 6) for w in weights]))
    return stories


def spaced(values):
    return f"[{' '.join(map(str, values))}]"


def shuffled(story):
    return story.n * 37 % 101


LABELS_ONLY = {
    "scikit-learn": lambda s: {"y_true": s.y, "y_pred": s.hat},
    "y_test and an index": lambda s: {"": shuffled(s), "y_test": s.y, "y_hat": float(s.hat)},
    "two indexes": lambda s: {"": s.n, "Unnamed: 0.1": s.n, "Actual": s.y, "Predicted": s.hat},
    "camelCase": lambda s: {"imageId": s.n, "trueLabel": s.gold, "predictedLabel": s.answer},
    "run together": lambda s: {"GROUNDTRUTH": s.gold, "ypred": s.answer},
    "dots": lambda s: {"obs": s.gold, "pred": s.answer, "rowIndex": s.n, "Resample": "Fold1"},
    "mlr3": lambda s: {"row_ids": s.n, "truth": s.gold, "response": s.answer},
    "named after the target": lambda s: {"species": s.gold, "predicted_species": s.answer},
    "the other way": lambda s: {"true_species": s.gold, "species": s.answer},
    "numbers beside names": lambda s: {
        "true_label_idx": s.y,
        "true_label": s.gold,
        "pred_label_idx": s.hat,
        "pred_label": s.answer,
    },
    "names for the gold only": lambda s: {"label": s.y, "label_text": s.gold, "pred": s.answer},
    "numbers for the answer only": lambda s: {"label_idx": s.y, "label": s.gold, "pred": s.hat},
    "label repeats the gold": lambda s: {"label": s.y, "true_label": s.y, "prediction": s.hat},
    "label repeats the answer": lambda s: {"gold": s.y, "label": s.hat, "prediction": s.hat},
    "a flag of being right": lambda s: {"label": s.y, "pred": s.hat, "correct": int(s.y == s.hat)},
    "pred_correct": lambda s: {"y": s.y, "pred_correct": int(s.y == s.hat), "pred": s.hat},
    "a target that is a topic": lambda s: {"target": "tax", "label": s.gold, "pred": s.answer},
    "tensors": lambda s: {"labels": f"tensor({s.y})", "preds": f"tensor({s.hat})"},
    "tensors on a device": lambda s: {
        "labels": f"tensor({s.y}, device='cuda:0')",
        "preds": f"tensor({s.hat}, device='cuda:0')",
    },
    "a judge": lambda s: {"question_id": s.n, "human_label": s.gold, "judge_verdict": s.answer},
    "a judge's score": lambda s: {"human_score": s.y + 1, "llm_score": s.hat + 1},
    "questions": lambda s: {"question": f"Q{s.n}?", "answer": s.gold, "model_answer": s.answer},
    "correct_answer": lambda s: {"correct_answer": s.gold, "output": f"{s.answer.title()}."},
    "nested": lambda s: {"doc": {"id": s.n, "gold": s.gold}, "result": {"pred": s.answer}},
    "folds that count again": lambda s: {"": s.n % 20, "fold": s.n // 20, "y": s.y, "pred": s.hat},
    "users": lambda s: {"user_id": s.n % 7, "expected": s.gold, "predicted": s.answer},
    "a rating of the text": lambda s: {"score": s.n * 3, "label": s.gold, "prediction": s.answer},
    "the annotators' confidence": lambda s: {"label": s.y, "label_confidence": 0.9, "pred": s.hat},
    "a threshold": lambda s: {"label": s.y, "pred": s.hat, "confidence_threshold": 0.6},
    "the true label's probability": lambda s: {"y": s.y, "pred": s.hat, "prob_true": s.p[s.y]},
    "an expert": lambda s: {"label": s.answer, "expert_label": s.gold},
    "p_value": lambda s: {"gold": s.gold, "label": s.answer, "p_value": s.n / 100},
    "similarity": lambda s: {"gold": s.y, "pred": s.hat, "similarity_score": 0.6 + s.n / 200},
}
EVERY_LABEL = {
    "prob_": lambda s: {"actual": s.gold, "predicted": s.answer} | s.each("prob_{}"),
    "prob_class_": lambda s: {"y_true": s.y, "y_pred": s.hat} | s.each("prob_class_{}", 0),
    "class_0_proba": lambda s: {"y_true": s.y, "y_pred": s.hat} | s.each("class_{}_proba", 0),
    "y_pred_proba_": lambda s: {"y": s.y, "y_pred": s.hat} | s.each("y_pred_proba_{}", 0),
    "P(x)": lambda s: {"truth": s.gold, "guess": s.answer} | s.each("P({})"),
    "tidymodels": lambda s: (
        {"id": f"Fold{s.n % 5}", ".row": s.n + 1, ".pred_class": s.answer}
        | s.each(".pred_{}")
        | {"truth": s.gold, ".config": "Preprocessor1_Model1"}
    ),
    "KNIME": lambda s: {"Kind": s.gold, "Prediction (Kind)": s.answer} | s.each("P (Kind={})"),
    "out of 100": lambda s: (
        {"y": s.y, "pred": s.hat} | {f"prob_{i}": 100 * p for i, p in enumerate(s.p)}
    ),
    "H2O": lambda s: {"predict": s.hat} | s.each("p{}", 0) | {"actual": s.y},
    "H2O by name": lambda s: {"predict": s.answer} | s.named | {"class": s.gold},
    "PyCaret": lambda s: (
        {"target": s.gold, "prediction_label": s.answer} | s.each("prediction_score_{}")
    ),
    "numbered by a twin": lambda s: (
        {"label": s.gold, "label_id": s.y, "pred": s.answer} | s.each("prob_{}", 0)
    ),
    "logit_": lambda s: (
        {"label": s.y, "pred": s.hat} | {f"logit_{i}": v for i, v in enumerate(s.logits)}
    ),
    "logits": lambda s: {"label": s.y, "prediction": s.hat, "logits": s.logits},
    "numpy": lambda s: {"label": s.y, "pred": s.hat, "probs": spaced(s.p)},
    "numpy 2": lambda s: {
        "label": s.y,
        "pred": s.hat,
        "probs": f"[{', '.join(f'np.float32({p})' for p in s.p)}]",
    },
    "torch": lambda s: {
        "label": s.y,
        "pred": s.hat,
        "logits": f"tensor({s.logits}, device='cuda:0')",
    },
    "Spark": lambda s: {
        "label": float(s.y),
        "rawPrediction": s.logits,
        "probability": s.p,
        "prediction": float(s.hat),
    },
    "a list in its own order": lambda s: {"gold": s.gold, "pred": s.answer, "probabilities": s.p},
    "a list for 1, 2, 3": lambda s: {"gold": s.y + 1, "pred": s.hat + 1, "proba": s.p},
    "an object": lambda s: {"gold": s.gold, "pred": s.answer, "scores": s.named},
    "an object by repr": lambda s: {"gold": s.gold, "pred": s.answer, "probs": repr(s.named)},
    "log-probabilities": lambda s: {
        "gold": s.gold,
        "pred": s.answer,
        "logprobs": {name: math.log(p) for name, p in s.named.items()},
    },
    "a pipeline's every score": lambda s: {
        "true": s.y,
        "pred": f"LABEL_{s.hat}",
        "scores": [{"label": f"LABEL_{i}", "score": p} for i, p in enumerate(s.p)],
    },
    "zero-shot": lambda s: {
        "gold": s.gold,
        "pred": s.answer,
        "labels": sorted(s.named, key=s.named.get, reverse=True),
        "scores": sorted(s.p, reverse=True),
    },
    "all and the highest": lambda s: (
        {"gold": s.gold, "pred": s.answer, "prob_max": max(s.p)} | s.each("prob_{}")
    ),
}
CONFIDENCE = {
    "a pipeline": lambda s: {"true_label": s.y, "label": f"LABEL_{s.hat}", "score": max(s.p)},
    "a pipeline's result": lambda s: {
        "label": s.gold,
        "prediction": [{"label": s.answer, "score": max(s.p)}],
    },
    "a pipeline's result by repr": lambda s: {
        "label": s.gold,
        "output": repr([{"label": s.answer, "score": max(s.p)}]),
    },
    "a model's conf": lambda s: {"gt": s.gold, "bert_pred": s.answer, "bert_conf": max(s.p)},
    "out of 100": lambda s: {"gt": s.gold, "pred": s.answer, "confidence": 100 * max(s.p)},
    "old PyCaret": lambda s: {"target": s.y, "Label": s.hat, "Score": max(s.p)},
    "the first of the ranks": lambda s: {"gt": s.y, "pred": s.hat, "prob_1": max(s.p)},
    "max_prob": lambda s: {"gt": s.gold, "pred": s.answer, "max_prob": max(s.p)},
    "per cent": lambda s: {"gt": s.gold, "pred": s.answer, "Confidence": f"{max(s.p):.4%}"},
}
ONE_OF_TWO = {
    "y_prob": lambda s: {"y_true": s.y, "y_pred": s.hat, "y_prob": s.p[1]},
    "of the first label": lambda s: {"y_true": s.gold, "y_pred": s.answer, "proba": s.p[0]},
    "prob_positive": lambda s: {"y_true": s.y, "y_pred": s.hat, "prob_positive": s.p[1]},
    "per cent": lambda s: {"y_true": s.y, "y_pred": s.hat, "Probability (%)": 100 * s.p[1]},
    "risk_score": lambda s: {"y_true": s.y, "y_pred": s.hat, "risk_score": s.p[1]},
    "called confidence": lambda s: {"y_true": s.y, "y_pred": s.hat, "confidence": s.p[1]},
    "called pred": lambda s: {"label": s.y, "pred": s.p[1], "pred_label": s.hat},
    "booleans": lambda s: {"actual": bool(s.y), "pred": s.hat, "prob_1": s.p[1]},
    "boolean answers": lambda s: {"actual": s.y, "pred": bool(s.hat), "prob_True": s.p[1]},
    "one logit": lambda s: {"label": s.y, "pred": s.hat, "logit": s.logits[1] - s.logits[0]},
    "Keras": lambda s: {"label": s.y, "pred": s.hat, "probability": f"[{s.p[1]}]"},
}
ONLY_SCORES = {
    "Trainer": lambda s: {"label_ids": s.y, "predictions": s.logits},
    "Trainer's logits": lambda s: {"labels": s.y, "logits": spaced(s.logits)},
    "columns": lambda s: {"target": s.y} | s.each("prob_{}", 0),
    "tidymodels": lambda s: {"truth": s.y} | s.each(".pred_{}", 0),
}
REFUSED_ONCE = {
    "PyCaret": lambda s: {"age": s.n, "Purchase": s.gold, "prediction_label": s.answer},
    "old PyCaret": lambda s: {"Survived": s.y, "Label": s.hat},
    "a model's name": lambda s: {"label": s.gold, "bert": s.answer},
    "no known heading": lambda s: {"echt": s.gold, "vorhersage": s.answer},
    "names for numbers": lambda s: {"label": s.y, "pred": s.answer.upper()},
    "counted from 1": lambda s: {"label": s.y + 1, "pred": s.hat},
    "LABEL_0 for 1": lambda s: {"label": s.y + 1, "pred": f"LABEL_{s.hat}"},
    "underscores": lambda s: {"label": f"{s.gold} kind", "pred": f"{s.answer}_kind"},
    "a list of one number": lambda s: {"label": s.y, "pred": [s.hat]},
    "a list of one name": lambda s: {"label": s.gold, "pred": [s.answer]},
    "two lists of one": lambda s: {"label": [s.y], "pred": [s.hat]},
    "a stance's target": lambda s: {"Target": f"T{s.n % 5}", "Stance": s.gold, "pred": s.answer},
    "an edge's target": lambda s: {"target": s.n % 30, "label": s.y, "pred": s.hat},
    "a few checked rows": lambda s: {
        "mood": s.gold,
        "mood_gold": s.gold if s.n < 9 else "",
        "pred": s.answer,
    },
    "savetxt": lambda s: {"label": s.y, "pred": f"{s.hat:.18e}"},
}
MISNAMED = {
    "numbers for names": lambda s: {"gold": s.gold, "pred": s.answer} | s.each("prob_{}", 0),
    "names for numbers": lambda s: {"gold": s.y, "pred": s.hat} | s.each("prob_{}"),
    "off by one": lambda s: {"gold": s.y + 1, "pred": s.hat + 1} | s.each("prob_{}", 0),
    "all off by one": lambda s: {"gold": s.y + 1, "pred": s.hat} | s.each("prob_{}", 0),
    "rotated": lambda s: (
        {"gold": s.y, "pred": s.hat} | {f"prob_{i}": s.p[i - 1] for i in range(len(s.p))}
    ),
    "a rotated list": lambda s: {"gold": s.y, "pred": s.hat, "probs": s.p[1:] + s.p[:1]},
    "tidymodels with no gold heading": lambda s: (
        s.each(".pred_{}") | {".pred_class": s.answer, "kind": s.gold}
    ),
    "and no gold heading": lambda s: {"kind": s.gold, "predict": s.answer} | s.each("p{}", 0),
}
ONE_SCORE = {
    "y_score": lambda s: {"y_true": s.y, "y_score": s.p[1]},
    "prediction": lambda s: {"target": s.y, "prediction": s.p[1]},
    "out of fold": lambda s: {"target": s.y, "oof": s.p[1]},
    "of a named label": lambda s: {"label": s.gold, "prob_fraud": s.p[1]},
    "of no known label": lambda s: {"label": s.gold, "probability": s.p[1]},
    "a logit": lambda s: {"label": s.y, "logit": s.logits[1] - s.logits[0]},
}


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def as_json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


class WrittenTable(NamedTuple):
    """Some stories, and a file of them."""

    stories: list[Answered]
    path: object

    def read(self, **options):
        (model,) = read_models(self.path, warn=lambda _: None, **options)
        return list(model.stories)

    def read_as_advised(self):
        with pytest.raises(UnclearTableError) as refusal:
            self.read()
        return self.read(**refusal.value.advice)

    def check(self, read, *, confidence=False, every_label=False):
        assert [s.gold == s.final_label for s in read] == [s.y == s.hat for s in self.stories]
        # One gold label for each true class shows that the two columns were not swapped.
        golds = {(story.gold, true.y) for story, true in zip(read, self.stories, strict=True)}
        assert len(golds) == len(self.stories[0].p)
        if confidence or every_label:
            given = [story.final_probs[story.final_label] for story in read]
            assert given == pytest.approx([max(s.p) for s in self.stories], abs=1e-5)
        else:
            assert not any(story.final_probs for story in read)
        if every_label:
            given = [story.final_probs[story.gold] for story in read]
            assert given == pytest.approx([s.p[s.y] for s in self.stories], abs=1e-5)


@pytest.fixture(params=[as_csv, as_json_lines])
def written(request, tmp_path):
    def write(row, labels):
        stories = answered(labels)
        rows = [row(story) for story in stories]
        if "" in rows[0] and request.param is as_json_lines:
            rows = [{key or "Unnamed: 0": value for key, value in row.items()} for row in rows]
        is_nested = any(isinstance(value, dict) for value in rows[0].values())
        is_nested = is_nested or isinstance(rows[0].get("prediction"), list)
        path = tmp_path / "table.txt"
        path.write_text(as_json_lines(rows) if is_nested else request.param(rows), newline="")
        return WrittenTable(stories, path)

    return write


@pytest.mark.parametrize("labels", [2, 3])
@pytest.mark.parametrize("form", LABELS_ONLY)
def test_labels_are_found_with_no_option(written, form, labels):
    table = written(LABELS_ONLY[form], labels)
    table.check(table.read())


@pytest.mark.parametrize("labels", [2, 3])
@pytest.mark.parametrize("form", EVERY_LABEL)
def test_each_label_gets_its_own_probability(written, form, labels):
    table = written(EVERY_LABEL[form], labels)
    table.check(table.read(), every_label=True)


@pytest.mark.parametrize("labels", [2, 3])
@pytest.mark.parametrize("form", CONFIDENCE)
def test_a_lone_column_may_be_the_answers_confidence(written, form, labels):
    table = written(CONFIDENCE[form], labels)
    table.check(table.read(), confidence=True, every_label=labels == 2)


@pytest.mark.parametrize("form", ONE_OF_TWO)
def test_a_lone_column_may_be_one_labels_probability(written, form):
    table = written(ONE_OF_TWO[form], 2)
    table.check(table.read(), every_label=True)


@pytest.mark.parametrize("form", ONLY_SCORES)
def test_of_three_labels_with_only_scores_the_likeliest_is_predicted(written, form):
    table = written(ONLY_SCORES[form], 3)
    table.check(table.read(), every_label=True)


@pytest.mark.parametrize("row", [*ONLY_SCORES.values(), *ONE_SCORE.values()])
def test_two_labels_with_only_scores_need_a_threshold(written, row):
    table = written(row, 2)
    table.check(table.read_as_advised(), every_label=True)


@pytest.mark.parametrize("labels", [2, 3])
@pytest.mark.parametrize("form", REFUSED_ONCE)
def test_unclear_labels_are_refused_once(written, form, labels):
    table = written(REFUSED_ONCE[form], labels)
    table.check(table.read_as_advised())


@pytest.mark.parametrize("labels", [2, 3])
@pytest.mark.parametrize("form", MISNAMED)
def test_probabilities_under_other_labels_are_refused_once(written, form, labels):
    table = written(MISNAMED[form], labels)
    table.check(table.read_as_advised(), every_label=True)


@pytest.mark.parametrize("labels", [2, 3])
def test_probabilities_by_rank_are_never_taken_for_labels(written, labels):
    def row(story):
        first, second = sorted(story.p, reverse=True)[:2]
        return {"gold": story.y, "pred": story.hat, "prob_1": first, "prob_2": second}

    table = written(row, labels)
    table.check(table.read(), confidence=True)


def test_an_outlier_of_minus_one_is_the_gold_label_that_it_stands_beside(written):
    table = written(lambda s: {"label": s.y, "pred": -1 if s.hat else 1}, 2)
    table.check(table.read_as_advised())


def test_a_confidence_does_not_hide_that_the_predictions_have_no_known_heading(written):
    table = written(lambda s: {"label": s.gold, "top1": s.answer, "top1_prob": max(s.p)}, 3)
    table.check(table.read_as_advised(), confidence=True)
