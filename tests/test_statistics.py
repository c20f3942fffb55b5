"""The intervals and tests, against published examples and against SciPy and statsmodels."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar as statsmodels_mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from cyclotron_catalog.domain.statistics import (
    binomial_cdf,
    conclusion,
    fisher_more_wrong,
    holm,
    mcnemar,
    newcombe,
    rate,
    wilson,
)
from cyclotron_catalog.domain.student import t_critical, t_tails

counts = st.integers(0, 3000)


# The next three are examples of Fagerland, Lydersen and Laake (2017), as given in the tests of the
# R package contingencytables (test-ch8.R, cavo_2012; test-ch2.R, ligarden_2010).
def test_mcnemar_gives_the_published_p():
    assert round(mcnemar(6, 16), 6) == 0.052479


@pytest.mark.parametrize(
    ("table", "interval"),
    [((59, 6, 16, 80), (-0.1186, -0.0046)), ((1, 0, 0, 1), (-0.5734, 0.5734))],
)
def test_newcombe_gives_the_published_interval(table, interval):
    assert newcombe(*table) == pytest.approx(interval, abs=5e-5)


def test_wilson_gives_the_published_interval():
    assert wilson(13, 16) == pytest.approx((0.5699, 0.9341), abs=5e-5)


def test_holm_gives_the_published_adjustment():
    """The output of R's multtest, as given in statsmodels' test_multi.py (res_multtest1)."""
    raw = [5.23656777208e-05, 0.00028140506198, 0.0149877310796, 0.0202732688798, 0.177096952723]
    raw += [0.642193923795, 0.680845947633, 0.71626938238, 0.838541367553, 0.967833824309]
    assert holm(raw) == pytest.approx(
        [0.000523656777208, 0.00253264555782, 0.1199018486368, 0.1419128821586, *[1] * 6]
    )


@given(counts, counts)
def test_mcnemar_agrees_with_statsmodels(only_a, only_b):
    expected = statsmodels_mcnemar([[0, only_a], [only_b, 0]], exact=True).pvalue
    assert mcnemar(only_a, only_b) == pytest.approx(expected, rel=1e-9, abs=1e-250)


@pytest.mark.parametrize(
    ("only_a", "only_b"), [(480, 520), (480, 521), (49_999, 50_001), (49_000, 51_000), (0, 10**5)]
)
def test_mcnemar_stays_exact_on_many_discordant_stories(only_a, only_b):
    assert mcnemar(only_a, only_b) == pytest.approx(
        stats.binomtest(only_a, only_a + only_b).pvalue, rel=1e-8, abs=0
    )


@given(counts, counts)
def test_wilson_agrees_with_statsmodels(right, wrong):
    assume(right + wrong)
    assert wilson(right, right + wrong) == pytest.approx(
        proportion_confint(right, right + wrong, method="wilson")
    )


def test_a_rate_of_nothing_is_undefined():
    assert rate(0, 0) == (0, 0, None, None)


@settings(max_examples=15)  # statsmodels collects garbage on each call
@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_holm_agrees_with_statsmodels(p_values):
    assert holm(p_values) == pytest.approx(list(multipletests(p_values, method="holm")[1]))


def test_a_test_that_was_not_made_is_no_part_of_holms_family():
    assert holm([0.01, None, 0.04]) == [0.02, None, 0.04]


@given(counts, counts, counts, counts)
def test_newcombe_holds_the_difference_and_mirrors_when_the_sides_swap(
    both, only_a, only_b, neither
):
    assume(n := both + only_a + only_b + neither)
    low, high = newcombe(both, only_a, only_b, neither)
    assert -1 <= low <= (only_a - only_b) / n <= high <= 1
    assert newcombe(both, only_b, only_a, neither) == pytest.approx((-high, -low))


def test_newcombe_covers_the_true_difference_95_times_in_100():
    tables = np.random.default_rng(0).multinomial(140, [0.65, 0.15, 0.10, 0.10], size=4000).tolist()
    intervals = [newcombe(*table) for table in tables]
    assert np.mean([low <= 0.05 <= high for low, high in intervals]) == pytest.approx(
        0.95, abs=0.015
    )


@pytest.mark.parametrize(
    ("p", "interval", "words"),
    [
        (0.01, (0.02, 0.1), "a is better"),
        (0.01, (-0.1, -0.02), "b is better"),
        (0.3, (-0.02, 0.1), "no clear difference"),
        (0.0525, (-0.1186, -0.0046), "borderline"),
        (0.04, (-0.001, 0.1), "borderline"),
        (None, None, "not tested"),
    ],
)
def test_the_conclusion_is_borderline_where_test_and_interval_disagree(p, interval, words):
    assert conclusion("a", "b", p, interval) == words


def test_an_uncorrected_interval_does_not_make_a_corrected_test_borderline():
    assert conclusion("a", "b", 1.0, (0.01, 0.1), corrected=True) == "no clear difference"


def test_holm_allows_for_the_tests_that_were_passed_over():
    assert holm([0.001, 0.02], family=3) == pytest.approx([0.003, 0.04])


@given(counts, counts, st.floats(0.001, 0.999))
def test_the_binomial_tail_agrees_with_scipy(hits, misses, chance):
    expected = stats.binom.cdf(hits, hits + misses, chance)
    assert binomial_cdf(hits, hits + misses, chance) == pytest.approx(expected, 1e-8, abs=1e-250)


def test_fishers_test_gives_the_worked_value():
    assert fisher_more_wrong(20, 50, 56, 280) == pytest.approx(0.00023544, abs=5e-9)


@given(*[st.integers(0, 4) | st.integers(0, 300)] * 4)
def test_fishers_test_agrees_with_scipy(wrong, right, other_wrong, other_right):
    table = [[wrong, right], [other_wrong, other_right]]
    expected = stats.fisher_exact(table, alternative="greater").pvalue
    found = fisher_more_wrong(wrong, wrong + right, wrong + other_wrong, sum(map(sum, table)))
    assert found == pytest.approx(expected, 1e-8)


@given(st.floats(1, 5000), st.sampled_from([0.1, 0.05, 0.001]))
def test_the_critical_t_agrees_with_scipy(freedom, tails):
    assert t_critical(freedom, tails) == pytest.approx(stats.t.isf(tails / 2, freedom), rel=1e-7)


@given(st.floats(-30, 30), st.floats(1, 5000))
def test_the_tails_of_t_agree_with_scipy(t, freedom):
    assert t_tails(t, freedom) == pytest.approx(2 * stats.t.sf(abs(t), freedom), rel=1e-4)
