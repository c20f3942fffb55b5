from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from cyclotron_catalog.trials.folds import FOLDS, assign

LABELS = st.sampled_from(["publish", "reject", "hold", None])
TEXTS = st.text("aAb \n", max_size=4)


@given(st.lists(st.tuples(LABELS, TEXTS, TEXTS), max_size=40), st.integers())
def test_stories_that_read_alike_in_any_configuration_share_a_fold(stories, seed):
    verdicts = {f"s{n}": story[0] for n, story in enumerate(stories)}
    readings = [[story[column] for story in stories] for column in (1, 2)]
    fold_of = assign(verdicts, readings, seed)
    assert fold_of.keys() == verdicts.keys()
    assert set(fold_of.values()) <= set(range(FOLDS))
    for texts in readings:
        places = {
            (tuple(text.lower().split()), fold_of[s])
            for s, text in zip(verdicts, texts, strict=True)
        }
        assert all(
            count == 1 for words, count in Counter(words for words, _ in places).items() if words
        )


@given(st.lists(LABELS, max_size=60), st.integers())
def test_each_label_is_spread_evenly(labels, seed):
    verdicts = {f"s{n}": label for n, label in enumerate(labels)}
    fold_of = assign(verdicts, [list(verdicts)], seed)
    counts = Counter((verdicts[story], fold) for story, fold in fold_of.items())
    for label in set(labels):
        sizes = [counts[label, fold] for fold in range(FOLDS)]
        assert max(sizes) - min(sizes) <= 1


@given(st.permutations([f"s{n}" for n in range(30)]), st.integers(0, 1000))
def test_the_folds_depend_on_the_seed_and_not_on_the_order(stories, seed):
    def folds(order, seed):
        return assign(dict.fromkeys(order, "publish"), [order], seed)

    assert folds(stories, seed) == folds(sorted(stories), seed) != folds(stories, seed + 1)
