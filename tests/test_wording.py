"""A message's parameters become flags, and the user's text in it stays as it is."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cyclotron_catalog.cli.wording import worded
from cyclotron_catalog.web.wording import with_advice

PARTS = ["`force=True`", "`id=", "`", "'", '"', "\\", " ", "\n", "a"]


@given(st.lists(st.sampled_from(PARTS)).map("".join))
def test_quoted_text_stays_whatever_it_holds(text):
    message = "the run's tag {!r} isn't known; give `{}`, as its author's was"
    assert worded(message.format(text, "force=True")) == message.format(text, "--force")


@pytest.mark.parametrize("text", ["run`seed=1`.csv", "it`s.csv", "runs/`grade=1`"])
def test_a_backtick_within_a_name_stays_without_quotes(text):
    assert worded(f"in {text}, give `id=`") == f"in {text}, give `--id`"


def test_a_page_takes_no_quoted_label_for_advice():
    html = with_advice("It misses '`vary=x`'. Give `vary=x`.")
    assert html == "It misses &#39;`vary=x`&#39;. Give \u201cThe experiment varies: x\u201d."


def test_a_tag_reaches_the_terminal_as_it_is(two_drafts):
    assert "'x `force=True`'" in two_drafts.refused("edit", "a", "--remove-tag", "x `force=True`")
