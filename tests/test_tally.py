"""Counting stories by three columns of labels."""

import random
from collections import Counter

import pytest

from cyclotron_catalog.domain.tally import LabelColumn, tally


@pytest.mark.parametrize("stories", [0, 1, 31, 5000])
@pytest.mark.parametrize(
    "labels", [(1, 1, 1), (2, 3, 3), (6, 6, 6), (7, 7, 7), (1, 250, 1), (300, 1, 1)]
)
def test_a_tally_equals_a_count_of_the_rows_however_many_labels_there_are(stories, labels):
    draw = random.Random(stories)
    columns = [draw.choices([None, *map(str, range(1, count))], k=stories) for count in labels]
    assert tally(*map(LabelColumn, columns)) == Counter(zip(*columns, strict=True))
