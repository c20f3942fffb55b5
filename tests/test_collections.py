import json
import shlex
from hashlib import sha256

import pytest
from review_support import add_csv, review
from support import edit_json
from trial_support import NAME, add_rows, add_titles, verdicts

from cyclotron_catalog.errors import CatalogError, InputError

ADD = ("collection", "add")


def stored(workspace):
    lines = (workspace.path / "_collections" / NAME / "stories.jsonl").read_text().splitlines()
    return {story["id"]: story["fields"] for story in map(json.loads, lines)}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.csv", "id,title,decision\n007,Café opens,publish\n8,Mill shuts,\n"),
        (
            "excel.csv",
            "\ufeffExport\r\nID;Title;Decision\r\n"
            "007;Café opens; publish \r\n;;\r\n8;Mill shuts;\r\n",
        ),
        ("tabs.tsv", "id\ttitle\tdecision\n007\tCafé opens\tpublish\n8\tMill shuts\t\n"),
        (
            "lines.jsonl",
            '{"id":"007","title":"Café opens","decision":"publish"}\n'
            '{"id":8,"title":"Mill shuts"}\n',
        ),
    ],
)
def test_every_kind_of_file_gives_the_same_stories(empty_catalog, name, content):
    empty_catalog.api.trials.add_collection(
        empty_catalog.write(name, content), name=NAME, decision_column="decision"
    )
    assert stored(empty_catalog) == {"007": {"title": "Café opens"}, "8": {"title": "Mill shuts"}}
    assert verdicts(empty_catalog) == {"007": "publish"}


def test_the_commands_count_stories_and_verdicts_and_show_their_provenance(empty_catalog):
    file = empty_catalog.write("a.csv", "id,title,decision\n1,a,publish\n2,b,hold\n3,c,\n")
    flags = (
        "--decision-column",
        "decision",
        "--label",
        "publish=good news",
        "--label-provenance",
        "Simulated.",
    )
    said = empty_catalog.ok(*ADD, file, "--name", NAME, *flags)
    assert "3 stories, 2 verdicts" in said
    assert "count as misses in a trial: 1" in said
    (row,) = empty_catalog.json("collection", "list")
    assert (row["labels"], row["outside_labels"], row["provenance"]) == (
        ["publish"],
        1,
        {"Simulated.": 2},
    )
    assert "Simulated." in empty_catalog.ok("collection", "list")


def test_adding_again_keeps_the_stories_columns_decisions_and_flags_that_the_file_lacks(
    empty_catalog,
):
    first = empty_catalog.write(
        "a.csv", "ref,id,title,text,verdict\na,1,A,long A,publish\nb,2,B,long B,\nc,3,C,,skip\n"
    )
    flags = {
        "id_column": "ref",
        "decision_column": "verdict",
        "none_label": "skip",
        "labels": {"publish": "good"},
    }
    empty_catalog.api.trials.add_collection(first, name=NAME, **flags)
    again = empty_catalog.write(
        "b.csv", "ref,id,title,verdict\na,1,A mended,\nb,2,,publish\nd,4,D,\n"
    )
    assert empty_catalog.api.trials.add_collection(again, name=NAME)["stories"] == 4
    assert verdicts(empty_catalog) == {"a": "publish", "b": "publish", "c": None}
    assert stored(empty_catalog)["a"] == {
        "id": "1",
        "title": "A mended",
        "text": "long A",
    }
    assert stored(empty_catalog)["b"]["title"] == "B"
    assert empty_catalog.warnings == []


def test_adding_the_same_file_twice_changes_no_byte(empty_catalog):
    add_titles(empty_catalog, ("a", "publish"), ("b", ""))
    before = empty_catalog.files()
    add_titles(empty_catalog, ("a", "publish"), ("b", ""))
    assert empty_catalog.files() == before


def test_a_changed_decision_is_taken_and_named(empty_catalog):
    add_titles(empty_catalog, ("a", "publish"), ("b", "publish"), ("c", "reject"))
    add_titles(empty_catalog, ("a", "Publish"), ("b", "reject"))
    assert verdicts(empty_catalog) == {"s0": "publish", "s1": "reject", "s2": "reject"}
    assert empty_catalog.warnings == [
        "the file changes earlier decisions (1 in all), such as that of s1; "
        "`collection undo` takes all of its decisions back"
    ]


def test_a_new_provenance_does_not_hide_that_earlier_decisions_were_simulated(empty_catalog):
    add_titles(empty_catalog, ("a", "publish"), label_provenance="Simulated")
    added = add_titles(
        empty_catalog, ("a", "publish"), ("b", "publish"), label_provenance="The night desk"
    )
    assert added["provenance"] == {"Simulated": 1, "The night desk": 1}


def test_a_text_column_that_becomes_the_decision_column_is_no_longer_text(empty_catalog):
    rows = [{"id": "a", "title": "A", "label": "publish"}]
    add_rows(empty_catalog, rows)
    add_rows(empty_catalog, rows, decision_column="label")
    assert stored(empty_catalog) == {"a": {"title": "A"}}
    assert verdicts(empty_catalog) == {"a": "publish"}


def test_an_earlier_decision_column_never_becomes_an_input(empty_catalog):
    rows = [{"id": "a", "title": "A", "first": "publish", "second": ""}]
    add_rows(empty_catalog, rows, decision_column="first")
    add_rows(empty_catalog, rows, decision_column="second")
    assert stored(empty_catalog) == {"a": {"title": "A"}}
    assert verdicts(empty_catalog) == {"a": "publish"}
    with pytest.raises(InputError, match="first is a decision column"):
        empty_catalog.api.trials.preview(NAME, "columns=first")


def test_a_renamed_decision_column_and_an_unknown_corpus_are_pointed_out(empty_catalog):
    add_titles(empty_catalog, ("a", ""))
    add_rows(empty_catalog, [{"id": "s0", "title": "a", "review": "publish"}], corpus_ids=["nwes"])
    renamed, unknown = empty_catalog.warnings
    assert "no column decision" in renamed
    assert "no recording is of the corpus 'nwes'" in unknown


@pytest.mark.parametrize("mark", ["NA", "#N/A", "NaN", "NULL"])
def test_a_mark_for_a_missing_value_is_a_decision_only_when_declared(empty_catalog, mark):
    add_titles(empty_catalog, ("a", "publish"))
    add_titles(empty_catalog, ("a", mark), ("b", mark))
    assert verdicts(empty_catalog) == {"s0": "publish"}
    assert f"the decision {mark} is read as undecided" in empty_catalog.warnings[0]
    add_titles(empty_catalog, ("a", "publish"), ("b", mark), none_label=mark)
    assert verdicts(empty_catalog) == {"s0": "publish", "s1": None}


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("id,title\n1,a\n1,b\n", {}, "line 3"),
        ("ref,title\n1,a\n", {}, "no column 'id'"),
        ("id,title\n1,a\n", {"decision_column": "verdict"}, "no column 'verdict'"),
        (
            "id,title\n1,a\n",
            {"decision_column": "ID"},
            "both the id column and the decision column",
        ),
        ("id,title\n1,a\n", {"labels": {"skip": ""}, "none_label": "Skip"}, "none_label="),
        ("id,title\n1,a\n", {"labels": {"hold": "", "Hold": ""}}, "more than case"),
        ("id,title\n1,a\n", {"name": "../out"}, "not a valid id"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(empty_catalog, content, flags, message):
    add_titles(empty_catalog, ("a", "publish"))
    before = empty_catalog.files()
    with pytest.raises(InputError, match=message):
        empty_catalog.api.trials.add_collection(
            empty_catalog.write("bad.csv", content), **{"name": NAME} | flags
        )
    assert empty_catalog.files() == before


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("stories.jsonl", lambda text: f"<<<<<<< ours\n{text}", "git conflict markers"),
        ("stories.jsonl", lambda text: text * 2, "an id appears twice"),
        ("stories.jsonl", lambda text: text.replace('"fields"', '"feilds"'), "feilds"),
        ("collection.json", lambda text: text.replace('"labels"', '"lables"'), "lables"),
    ],
)
def test_a_damaged_collection_is_reported_and_not_overwritten(empty_catalog, file, damage, message):
    add_titles(empty_catalog, ("a", "publish"))
    add_titles(empty_catalog, ("a", "publish"), name="other")
    path = empty_catalog.path / "_collections" / NAME / file
    path.write_text(damage(path.read_text()))
    before = empty_catalog.files()
    with pytest.raises(CatalogError, match=message):
        add_titles(empty_catalog, ("b", "reject"))
    assert empty_catalog.files() == before
    assert [row["name"] for row in empty_catalog.api.trials.collections()] == ["other"]
    assert message in empty_catalog.warnings[-1]


def test_edits_to_the_files_show_at_once(empty_catalog):
    add_titles(empty_catalog, ("a", "publish"), ("b", "reject"))
    home = empty_catalog.path / "_collections" / NAME
    (review,) = (home / "reviews").iterdir()
    review.write_text(review.read_text().replace('"publish"', '"hold"'))
    assert verdicts(empty_catalog) == {"s0": "hold", "s1": "reject"}
    edit_json(home / "collection.json", lambda about: about.update(none_label="reject"))
    assert verdicts(empty_catalog) == {"s0": "hold", "s1": None}


MASTER = "id,title,decision\na,A,publish\nb,B,reject\nc,C,\n"


def test_add_says_which_columns_it_stores(empty_catalog):
    file = empty_catalog.write("a.csv", "id,Title,E-mail,decision\n1,a,b,publish\n")
    said = empty_catalog.ok(*ADD, file, "--name", NAME, "--decision-column", "decision")
    assert "Columns stored as text: title, e_mail\n" in said


@pytest.mark.parametrize("correcting", [add_csv, review])
def test_the_master_file_added_again_leaves_a_later_correction_and_says_so(
    empty_catalog, correcting
):
    add_csv(empty_catalog, MASTER, decision_column="decision")
    correcting(empty_catalog, "id,decision\na,reject\n")
    added = add_csv(empty_catalog, MASTER + "d,D,publish\n")
    assert verdicts(empty_catalog) == {"a": "reject", "b": "reject", "d": "publish"}
    assert (added["new_stories"], added["new_decisions"]) == (1, 1)
    assert "later changed or undone (1 in all), such as that of a" in empty_catalog.warnings[-1]


def test_a_master_file_does_not_revert_a_correction_that_version_1_stored(empty_catalog):
    home = empty_catalog.path / "_collections" / NAME
    home.mkdir(parents=True)
    about = {
        "schema": "cyclotron-collection/v1",
        "columns": ["title"],
        "decision_column": "decision",
        "file_hashes": [sha256(MASTER.encode()).hexdigest()],
    }
    (home / "collection.json").write_text(json.dumps(about))
    (home / "stories.jsonl").write_text('{"id":"a","fields":{"title":"A"},"decision":"reject"}\n')
    add_csv(empty_catalog, MASTER)
    assert verdicts(empty_catalog) == {"a": "reject", "b": "reject"}


def test_an_earlier_decision_column_still_gives_decisions_but_the_current_one_wins(empty_catalog):
    add_csv(empty_catalog, MASTER, decision_column="decision")
    add_csv(empty_catalog, "id,call\na,reject\n", decision_column="call")
    add_csv(empty_catalog, "id,decision,call\na,publish,\nc,reject,\nd,publish,reject\n")
    assert verdicts(empty_catalog) == dict.fromkeys("abcd", "reject")
    assert "two columns give different decisions" in empty_catalog.warnings[-1]


def test_a_new_label_is_taken_only_with_the_flags_that_the_refusal_gives(empty_catalog):
    add_csv(empty_catalog, MASTER, decision_column="decision")
    command = (*ADD, empty_catalog.write("b.csv", "id,decision\nc,publsh\n"), "--name", NAME)
    refusal = empty_catalog.refused(*command)
    assert "did you mean publish?" in refusal
    empty_catalog.ok(*command, *shlex.split(refusal.split("`")[-2]))
    assert empty_catalog.api.trials.collections()[0]["labels"] == ["publish", "publsh", "reject"]


def test_declaring_a_label_respells_its_earlier_decisions(empty_catalog):
    add_csv(empty_catalog, MASTER, decision_column="decision")
    add_csv(empty_catalog, MASTER, labels={"Publish": "", "Reject": ""})
    assert verdicts(empty_catalog) == {"a": "Publish", "b": "Reject"}
    assert empty_catalog.warnings == []


def test_spellings_of_a_new_label_are_joined_and_named(empty_catalog):
    add_csv(empty_catalog, "id,decision\na,yes\nb,yes\nc,Yes\n", decision_column="decision")
    assert set(verdicts(empty_catalog).values()) == {"yes"}
    assert empty_catalog.warnings == ["read the decisions Yes and yes as yes"]


def test_spellings_that_may_be_two_labels_are_refused_unless_labels_are_exact(empty_catalog):
    units = "id,title,decision\na,A,mW\nb,B,MW\n"
    with pytest.raises(InputError, match="exact_labels=True"):
        add_csv(empty_catalog, units, decision_column="decision")
    add_csv(empty_catalog, units, decision_column="decision", exact_labels=True)
    review(empty_catalog, "id,decision\na,MW\nb,mW\n")
    assert verdicts(empty_catalog) == {"a": "MW", "b": "mW"}


def test_an_id_that_gained_a_decimal_zero_is_the_same_story_but_a_shorter_one_is_new(empty_catalog):
    add_csv(empty_catalog, "id,title\n1,A\n007,B\n")
    add_csv(empty_catalog, "id,title\n1.0,A mended\n7,C\n")
    titles = {story: fields["title"] for story, fields in stored(empty_catalog).items()}
    assert titles == {"1": "A mended", "007": "B", "7": "C"}


def test_one_corpus_id_may_be_given_as_a_string(empty_catalog):
    add_csv(empty_catalog, MASTER, corpus_ids="news")
    about = json.loads((empty_catalog.path / "_collections" / NAME / "collection.json").read_text())
    assert about["corpus_ids"] == ["news"]
