import shutil

import pytest
from trial_support import NAME, add_rows, verdicts

from cyclotron_catalog.trials.backlog import read_backlog

OTHER = {"publish": "reject", "reject": "publish"}


@pytest.fixture
def half(empty_catalog):
    """One selectively reviewed recording, with its corpus as the collection."""
    run = empty_catalog.write_run(count=140, modes=["reject_half"])
    empty_catalog.add("half", run)
    empty_catalog.api.trials.add_collection(run.corpus, name=NAME)
    return empty_catalog


def revealed(workspace, recording):
    return dict(
        workspace.rows(
            "SELECT story_id, gold FROM outcomes WHERE revealed AND recording_id = :r", r=recording
        )
    )


def test_only_revealed_labels_are_verdicts_and_publishing_adds_none(half):
    assert 0 < len(revealed(half, "half")) < 140
    assert verdicts(half) == revealed(half, "half")
    half.api.publish("half", disclose_labels=True)
    assert verdicts(half) == revealed(half, "half")


def test_a_verdict_carries_the_provenance_of_its_recording(half):
    source = half.read("half")["setup"]["corpus"]["label_provenance"]
    assert half.api.trials.collections()[0]["provenance"] == {source: len(revealed(half, "half"))}


def test_the_link_to_recordings_outlives_a_new_file(half):
    add_rows(half, [{"id": "new", "title": "A new story", "decision": "publish"}])
    assert verdicts(half) == revealed(half, "half") | {"new": "publish"}


def test_the_column_wins_over_a_recording_and_the_conflict_is_counted(half):
    (first, gold), (second, same), *_ = revealed(half, "half").items()
    added = add_rows(
        half, [{"id": first, "decision": OTHER[gold]}, {"id": second, "decision": same.upper()}]
    )
    assert (verdicts(half)[first], verdicts(half)[second], added["conflicts"]) == (
        OTHER[gold],
        same,
        1,
    )


def test_shared_story_ids_link_nothing_without_the_corpus(half):
    story, gold = next(iter(revealed(half, "half").items()))
    assert add_rows(half, [{"id": story, "title": "x"}], name="other")["verdicts"] == 0
    add_rows(
        half,
        [{"id": story, "title": "x"}],
        name="other",
        corpus_ids=[half.read("half")["setup"]["corpus"]["id"]],
    )
    assert half.rows("SELECT story_id, label FROM verdicts WHERE collection = 'other'") == [
        (story, gold)
    ]


@pytest.mark.parametrize("newest", ["publish", "reject"])
def test_the_newest_recording_wins(empty_catalog, newest):
    hashes = []
    for gold in OTHER:
        file = empty_catalog.write(
            "answers.csv", f"id,gold,label\na,{gold},publish\nb,publish,reject\n"
        )
        hashes.append(
            empty_catalog.api.import_predictions(file, id=gold, title=gold)["setup"]["corpus"][
                "sha256"
            ]
        )
    empty_catalog.edit(OTHER[newest], lambda recording: recording.update(created="2020-01-01"))
    added = add_rows(
        empty_catalog, [{"id": "a", "title": "A"}, {"id": "b", "title": "B"}], corpus_ids=hashes
    )
    assert (verdicts(empty_catalog), added["conflicts"]) == ({"a": newest, "b": "publish"}, 1)


@pytest.mark.parametrize("order", [("a-first", "z-second"), ("z-first", "a-second")])
def test_of_two_recordings_added_on_one_day_the_later_wins_whatever_their_ids(empty_catalog, order):
    add_rows(empty_catalog, [{"id": "a", "title": "A"}])
    for id, gold in zip(order, OTHER, strict=True):
        file = empty_catalog.write("answers.csv", f"id,gold,label\na,{gold},publish\n")
        imported = empty_catalog.api.import_predictions(file, id=id, title=id)
        add_rows(empty_catalog, [{"id": "a"}], corpus_ids=imported["setup"]["corpus"]["sha256"])
    assert verdicts(empty_catalog) == {"a": "reject"}
    shutil.rmtree(empty_catalog.path / order[1])
    assert empty_catalog.api.trials.collections()[0]["conflicts"] == 0
    assert verdicts(empty_catalog) == {"a": "publish"}


def test_a_file_that_came_with_decisions_links_a_recording_that_is_added_later(empty_catalog):
    run = empty_catalog.write_run(count=140)
    empty_catalog.api.trials.add_collection(
        run.corpus, name=NAME, decision_column="simulated_label"
    )
    empty_catalog.api.trials.undo(NAME)
    assert verdicts(empty_catalog) == {}
    empty_catalog.add("full", run)
    assert len(verdicts(empty_catalog)) == 140


def test_a_verdict_is_chosen_while_only_selective_review_gives_it(half):
    def chosen():
        return read_backlog(half.api.index, NAME).chosen

    story, *others = revealed(half, "half")
    assert chosen() == {story, *others}
    half.api.trials.decide(NAME, story, "publish")
    assert chosen() == set(others)
    half.add("full")
    assert chosen() == set()
