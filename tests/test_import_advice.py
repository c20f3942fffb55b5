"""Tables that are refused once, with advice that then reads them rightly."""

from itertools import product

import pytest

from cyclotron_catalog import InputError
from cyclotron_catalog.ingest.predictions.importing import read_files, read_models
from cyclotron_catalog.ingest.predictions.options import UnclearTableError


def labels_as_advised(*tables):
    """Each model's gold labels and predictions, read with the options that one refusal gives."""
    with pytest.raises(UnclearTableError) as refusal:
        read_files(tables, warn=print)
    files = read_files(tables, warn=print, **refusal.value.advice)
    return [(m.stories.golds, m.stories.answers) for models in files for m in models]


def test_a_gold_minus_one_that_is_never_predicted_is_left_unscored():
    table = {"label": [0, 1, -1], "pred": [0, 1, 1]}
    assert labels_as_advised(table) == [(["0", "1", None], ["0", "1", "1"])]


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ({"label": [-1, 0, 1], "pred": [-1, 0, 0]}, {}),
        ({"label": [-1, 1, 1], "pred": [1, 1, 1]}, {}),
        ({"label": [-1, 0, 1], "pred": [0, 0, 1]}, {"keep_na": True}),
    ],
)
def test_a_gold_minus_one_may_be_a_class(table, options):
    (model,) = read_models(table, warn=print, **options)
    assert model.stories.golds[0] == "-1"


@pytest.mark.parametrize(
    ("second", "advice"),
    [
        ("aabbab", {"split_by": "model", "number_rows": True}),
        ("bbbaaa", {"split_by": "model", "number_rows": True}),
        ("aabab", {"split_by": "model", "number_rows": True}),
        ("aabbab", {"split_by": "model", "id_column": "item_id"}),
    ],
)
def test_stacked_models_are_refused_although_each_row_has_its_own_id(second, advice):
    rows = []
    for model, golds in [("old", "aabbab"), ("new", second)]:
        for n, gold in enumerate(golds):
            item = {"item_id": n} if "id_column" in advice else {}
            rows.append({"id": f"{model}{n}", "model": model, "gold": gold, "pred": "a"} | item)
    with pytest.raises(UnclearTableError, match="several models") as refusal:
        read_models(rows, warn=print)
    assert refusal.value.advice == advice
    assert len(read_models(rows, warn=print, **advice)) == 2
    assert len(read_models(rows, warn=print, id_column="id")) == 1


def test_a_model_that_only_describes_the_stories_is_a_field():
    table = {"id": range(6), "model": list("xxxyyy"), "gold": list("aabbba"), "pred": ["a"] * 6}
    (model,) = read_models(table, warn=print)
    assert [story.fields["model"] for story in model.stories] == list("xxxyyy")


def test_seeds_within_stacked_models_are_refused_once():
    rows = [
        {"id": n, "model": model, "seed": seed, "gold": gold, "pred": "a"}
        for model, seed, (n, gold) in product("xy", "12", enumerate("aab"))
    ]
    assert labels_as_advised(rows) == [(list("aabaab"), ["a"] * 6)] * 2


@pytest.mark.parametrize(
    "other",
    [
        {"truth": [0, 1, 1], "bert": [0, 1, 0]},
        {"Survived": [0, 1, 1], "pred": [0, 1, 0]},
        {"truth": [0, 1, 1], "pred": [1, 2, 1]},
        {"truth": [0, 1, 1], "prob": [0.1, 0.9, 0.2]},
        {"truth": [0, 1, 1], "pred": [0, 1, 0], "prob_a": [1, 0.2, 0.7], "prob_b": [0, 0.8, 0.3]},
    ],
)
@pytest.mark.parametrize("first", ["y_pred", "svm"])
def test_the_advice_for_one_file_leaves_another_as_it_is(first, other):
    table = {"y_true": [0, 1, 1], first: [1, 1, 0]}
    golds = ["0", "1", "1"]
    assert labels_as_advised(table, other) == [(golds, ["1", "1", "0"]), (golds, ["0", "1", "0"])]


def test_a_column_that_no_file_has_is_refused():
    table = {"gold": [0, 1], "pred": [1, 1]}
    with pytest.raises(InputError, match="has no column 'prde'"):
        read_files([table, table], warn=print, label_column="prde")
