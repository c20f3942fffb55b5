import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cyclotron_catalog.trials import near_copies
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


def headlines(count, words=8, vocabulary=5000):
    rng = random.Random(0)
    return [" ".join(f"w{n}" for n in rng.sample(range(vocabulary), words)) for _ in range(count)]


def folds_of(texts):
    stories = [f"s{n}" for n in range(len(texts))]
    fold_of = assign(dict.fromkeys(stories, "publish"), [texts], seed=0)
    return [fold_of[story] for story in stories]


@pytest.mark.parametrize(
    "copy",
    [
        lambda text: f"{text}!",
        lambda text: f"UPDATE: {text} - The Wire",
        lambda text: " ".join(reversed(text.split()[1:])),
        lambda text: text.replace("w", "x", 1),
    ],
)
@pytest.mark.parametrize("vocabulary", [200, 5000])
def test_near_copies_share_a_fold(copy, vocabulary):
    originals = headlines(300, vocabulary=vocabulary)
    folds = folds_of(originals + [copy(text) for text in originals])
    assert folds[:300] == folds[300:]
    assert set(Counter(folds).values()) == {120}


def test_near_copies_without_spaces_share_a_fold():
    rng = random.Random(0)
    originals = ["".join(chr(0x4E00 + rng.randrange(3000)) for _ in range(15)) for _ in range(50)]
    folds = folds_of(originals + [f"{text}速報" for text in originals])
    assert folds[:50] == folds[50:]


def test_any_number_of_copies_of_one_text_share_a_fold():
    (text,) = headlines(1)
    assert len(set(folds_of([f"{text} outlet{n}" for n in range(200)]))) == 1


def test_a_long_chain_of_copies_does_not_fill_one_fold():
    drifting = [" ".join(f"w{n + step}" for n in range(10)) for step in range(500)]
    assert max(Counter(folds_of(drifting)).values()) < 200


def test_the_comparisons_grow_in_step_with_the_texts(monkeypatch):
    compared = []
    monkeypatch.setattr(near_copies, "are_near", lambda a, b: compared.append(1))
    folds_of(headlines(3000, vocabulary=20))  # every text has much in common with every other
    assert 0 < len(compared) < 60 * 3000
