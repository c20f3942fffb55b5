import json

import pytest
from support import edit_json
from trial_support import NAME, add_rows, add_titles, verdicts

from cyclotron_catalog.errors import CatalogError, InputError

ADD = ("collection", "add")


def stored(desk):
    lines = (desk.path / "_collections" / NAME / "stories.jsonl").read_text().splitlines()
    return {story.pop("id"): story for story in map(json.loads, lines)}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.csv", "id,title,decision\n007,Café opens,publish\n8,Mill shuts,\n"),
        ("excel.csv", "\ufeffExport\r\nID;Title;Decision\r\n007;Café opens; publish \r\n;;\r\n8;Mill shuts;\r\n"),
        ("tabs.tsv", "id\ttitle\tdecision\n007\tCafé opens\tpublish\n8\tMill shuts\t\n"),
        ("lines.jsonl", '{"id":"007","title":"Café opens","decision":"publish"}\n{"id":8,"title":"Mill shuts"}\n'),
    ],
)
def test_every_kind_of_file_gives_the_same_stories(empty, name, content):
    empty.api.trials.add_collection(empty.write(name, content), name=NAME, decision_column="decision")
    assert stored(empty) == {
        "007": {"fields": {"title": "Café opens"}, "decision": "publish"},
        "8": {"fields": {"title": "Mill shuts"}},
    }


def test_the_commands_count_stories_and_verdicts_and_show_their_provenance(empty):
    file = empty.write("a.csv", "id,title,decision\n1,a,publish\n2,b,hold\n3,c,\n")
    flags = ("--decision-column", "decision", "--label", "publish=good news", "--label-provenance", "Simulated.")
    said = empty.ok(*ADD, file, "--name", NAME, *flags)
    assert "3 stories, 2 verdicts" in said
    assert "count as misses in a trial: 1" in said
    (row,) = empty.json("collection", "list")
    assert (row["labels"], row["outside_labels"], row["provenance"]) == (["publish"], 1, {"Simulated.": 2})
    assert "Simulated." in empty.ok("collection", "list")


def test_adding_again_keeps_the_stories_columns_decisions_and_flags_that_the_file_lacks(empty):
    first = empty.write("a.csv", "ref,id,title,text,verdict\na,1,A,long A,publish\nb,2,B,long B,\nc,3,C,,skip\n")
    flags = {"id_column": "ref", "decision_column": "verdict", "none_label": "skip", "labels": {"publish": "good"}}
    empty.api.trials.add_collection(first, name=NAME, **flags)
    again = empty.write("b.csv", "ref,id,title,verdict\na,1,A mended,\nb,2,,publish\nd,4,D,\n")
    assert empty.api.trials.add_collection(again, name=NAME)["stories"] == 4
    assert verdicts(empty) == {"a": "publish", "b": "publish", "c": None}
    assert stored(empty)["a"]["fields"] == {"id": "1", "title": "A mended", "text": "long A"}
    assert stored(empty)["b"]["fields"]["title"] == "B"
    assert empty.warnings == []


def test_adding_the_same_file_twice_changes_no_byte(empty):
    add_titles(empty, ("a", "publish"), ("b", ""))
    before = empty.files()
    add_titles(empty, ("a", "publish"), ("b", ""))
    assert empty.files() == before


def test_a_changed_decision_is_taken_and_named(empty):
    add_titles(empty, ("a", "publish"), ("b", "publish"))
    add_titles(empty, ("a", "Publish"), ("b", "reject"))
    assert verdicts(empty) == {"s0": "publish", "s1": "reject"}
    assert empty.warnings == ["the file changes earlier decisions (1 in all), such as that of s1"]


def test_a_new_provenance_does_not_hide_that_earlier_decisions_were_simulated(empty):
    add_titles(empty, ("a", "publish"), label_provenance="Simulated")
    added = add_titles(empty, ("a", "publish"), ("b", "reject"), label_provenance="The night desk")
    assert added["provenance"] == {"Simulated; The night desk": 2}


def test_a_text_column_that_becomes_the_decision_column_is_no_longer_text(empty):
    rows = [{"id": "a", "title": "A", "label": "publish"}]
    add_rows(empty, rows)
    add_rows(empty, rows, decision_column="label")
    assert stored(empty) == {"a": {"fields": {"title": "A"}, "decision": "publish"}}


def test_an_earlier_decision_column_never_becomes_an_input(empty):
    rows = [{"id": "a", "title": "A", "first": "publish", "second": ""}]
    add_rows(empty, rows, decision_column="first")
    add_rows(empty, rows, decision_column="second")
    assert stored(empty) == {"a": {"fields": {"title": "A"}, "decision": "publish"}}
    with pytest.raises(InputError, match="first is a decision column"):
        empty.api.trials.preview(NAME, "columns=first")


def test_a_renamed_decision_column_and_an_unknown_corpus_are_pointed_out(empty):
    add_titles(empty, ("a", ""))
    add_rows(empty, [{"id": "s0", "title": "a", "review": "publish"}], corpus_ids=["nwes"])
    renamed, unknown = empty.warnings
    assert "no column decision" in renamed
    assert "no recording is of the corpus 'nwes'" in unknown


@pytest.mark.parametrize("mark", ["NA", "#N/A", "NaN", "NULL"])
def test_a_mark_for_a_missing_value_is_a_decision_only_when_declared(empty, mark):
    add_titles(empty, ("a", "publish"))
    add_titles(empty, ("a", mark), ("b", mark))
    assert verdicts(empty) == {"s0": "publish"}
    assert f"the decision {mark} is read as undecided" in empty.warnings[0]
    add_titles(empty, ("a", "publish"), ("b", mark), none_label=mark)
    assert verdicts(empty) == {"s0": "publish", "s1": None}


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("id,title\n1,a\n1,b\n", {}, "line 3"),
        ("ref,title\n1,a\n", {}, "no column 'id'"),
        ("id,title\n1,a\n", {"decision_column": "verdict"}, "no column 'verdict'"),
        ("id,title\n1,a\n", {"decision_column": "ID"}, "both the id column and the decision column"),
        ("id,title\n1,a\n", {"labels": {"skip": ""}, "none_label": "Skip"}, "--none-label"),
        ("id,title\n1,a\n", {"labels": {"hold": "", "Hold": ""}}, "more than case"),
        ("id,title\n1,a\n", {"name": "../out"}, "not a valid id"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(empty, content, flags, message):
    add_titles(empty, ("a", "publish"))
    before = empty.files()
    with pytest.raises(InputError, match=message):
        empty.api.trials.add_collection(empty.write("bad.csv", content), **{"name": NAME} | flags)
    assert empty.files() == before


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("stories.jsonl", lambda text: f"<<<<<<< ours\n{text}", "git conflict markers"),
        ("stories.jsonl", lambda text: text * 2, "an id appears twice"),
        ("stories.jsonl", lambda text: text.replace('"decision"', '"decison"'), "decison"),
        ("collection.json", lambda text: text.replace('"labels"', '"lables"'), "lables"),
    ],
)
def test_a_damaged_collection_is_reported_and_not_overwritten(empty, file, damage, message):
    add_titles(empty, ("a", "publish"))
    add_titles(empty, ("a", "publish"), name="other")
    path = empty.path / "_collections" / NAME / file
    path.write_text(damage(path.read_text()))
    before = empty.files()
    with pytest.raises(CatalogError, match=message):
        add_titles(empty, ("b", "reject"))
    assert empty.files() == before
    assert [row["name"] for row in empty.api.trials.collections()] == ["other"]
    assert message in empty.warnings[-1]


def test_edits_to_the_files_show_at_once(empty):
    add_titles(empty, ("a", "publish"), ("b", "reject"))
    home = empty.path / "_collections" / NAME
    (home / "stories.jsonl").write_text((home / "stories.jsonl").read_text().replace('"publish"', '""'))
    edit_json(home / "collection.json", lambda about: about.update(none_label="reject"))
    assert verdicts(empty) == {"s1": None}
