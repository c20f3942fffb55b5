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


@pytest.mark.parametrize("text", ["x `k=5` y", "run`seed=1`.csv", "it`s.csv", "`grade=1`"])
def test_text_that_names_no_parameter_stays_without_quotes(text):
    assert worded(f"in {text}, give `id=`") == f"in {text}, give `--id`"


def test_a_page_takes_no_quoted_label_for_advice():
    html = with_advice("It misses '`vary=x`'. Give `vary=x`.")
    assert html == "It misses &#39;`vary=x`&#39;. Give \u201cThe experiment varies: x\u201d."


def test_a_label_and_a_file_name_reach_the_terminal_as_they_are(empty_catalog):
    file = empty_catalog.write("my `k=5` run.csv", "gold,label\na,a\nb,b\nb,x `k=5`\n,\nNA,a\n")
    refusal = empty_catalog.run("import", file).stderr
    assert refusal.count("my `k=5` run.csv") == 2
    assert "give `--keep-na`" in refusal
    assert "always wrong: x `k=5`" in empty_catalog.run("import", file, "--blank-na").stderr
