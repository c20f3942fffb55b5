import pytest
from support import edit_json
from trial_support import NAME, add_rows, add_titles, synthetic

from cyclotron_catalog.errors import CatalogError, InputError

pytestmark = pytest.mark.usefixtures("plug_ins")

DEFAULTS = {"engine": "tfidf", "preset": "words", "columns": ["title", "text"], "floor": 0.0}


@pytest.fixture
def trials(empty_catalog):
    add_rows(empty_catalog, synthetic(30, decided=20))
    return empty_catalog.api.trials


def test_each_field_is_the_flag_then_the_saved_setting_then_the_default(trials):
    assert trials.preview(NAME).settings == DEFAULTS
    trials.save_settings(NAME, "preset=chars, floor=0.4")
    assert trials.preview(NAME, "floor=0.7").settings == DEFAULTS | {
        "preset": "chars",
        "floor": 0.7,
    }
    assert (trials.preview(NAME).saved, trials.preview(NAME, "floor=0.7").saved) == (True, False)


def test_another_engine_inherits_the_columns_and_floor_but_not_the_preset(trials):
    trials.save_settings(NAME, {"preset": "chars", "columns": ["Title"], "floor": 0.4})
    expected = {"engine": "parrot", "preset": "default", "columns": ["title"], "floor": 0.4}
    assert trials.preview(NAME, "engine=parrot").settings == expected


def test_the_default_columns_are_those_of_title_and_text_that_exist(empty_catalog):
    add_titles(empty_catalog, ("a", ""))
    assert empty_catalog.api.trials.preview(NAME).settings["columns"] == ["title"]
    add_rows(empty_catalog, [{"id": "a", "body": "b"}], name="other")
    with pytest.raises(InputError, match=r"neither title nor text.*it has body"):
        empty_catalog.api.trials.preview("other")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("engine=tfdif", "did you mean tfidf"),
        ("engine=os:system", "unknown engine"),
        ("preset=letters", "choose from words, chars"),
        ("columns=title+decision", "decision is a decision column"),
        ("columns=titel", "did you mean title"),
        ("flor=0.5", "did you mean floor"),
        ("floor=60%", "from 0 to 1"),
        ("floor=1.5", "from 0 to 1"),
        ("floor=nan", "from 0 to 1"),
        ("floor=0,6", "cannot read '6'"),
        ("floor=0.1,floor=0.2", "each field once"),
        ("engine=replay", "needs recording="),
        ("engine=replay,recording=absent", "no recording 'absent'"),
        ("engine=embedding,model=/no/such/folder", "neither a folder nor a hub name"),
        ("engine=needy", r'pip install "\.\[trials\]"'),
    ],
)
def test_a_bad_configuration_is_refused_before_anything_is_queued(trials, config, message):
    with pytest.raises(CatalogError, match=message):
        trials.run_trial(NAME, ["engine=parrot", config], queue=True)
    assert trials.ledger() == []


@pytest.mark.parametrize(
    "config", ["columns=text, title", "columns=text + title,floor=0", {"columns": "text, Title"}]
)
def test_columns_may_be_listed_with_commas_and_spaces(trials, config):
    assert trials.preview(NAME, config).settings == DEFAULTS | {"columns": ["text", "title"]}


@pytest.mark.parametrize(
    "flag", ["--sample=-1", "--max-verdicts=0", "--target=95", "--target=1", "--target=nan"]
)
def test_a_bad_size_or_target_is_refused_by_its_flag(empty_catalog, trials, flag):
    assert flag.partition("=")[0] in empty_catalog.refused("trial", "run", NAME, flag)


def test_edited_settings_are_read_and_a_slip_in_them_is_named(empty_catalog, trials):
    path = empty_catalog.path / "_collections" / NAME / "settings.json"
    path.write_text('{"decide": {"preset": "chars"}}')
    assert trials.preview(NAME).settings == DEFAULTS | {"preset": "chars"}
    edit_json(path, lambda saved: saved["decide"].update(flor=0.9))
    with pytest.raises(InputError, match=r"'flor' \(in the collection's settings.json\)"):
        trials.run_worker(NAME)


def test_using_a_configuration_saves_exactly_what_was_measured(empty_catalog, trials):
    run = trials.run_trial(
        NAME, ["engine=parrot", "engine=echo,columns=title,floor=0.25"], sample=0, queue=True
    )
    trials.save_settings(NAME, f"engine=echo,log={empty_catalog.folder / 'log'}")
    add_rows(empty_catalog, [row | {"title": "publish 1"} for row in synthetic(30, decided=20)])
    measured = trials.run_next().result["configurations"][1]["settings"]
    assert measured == {
        "engine": "echo",
        "preset": "default",
        "columns": ["title"],
        "floor": 0.25,
        "log": "",
    }
    used = empty_catalog.json("trial", "use", run.id, 2)
    assert (used["settings"], used["saved"], used["pending"]) == (measured, True, 10)
    assert "configurations 1 to 2, not 0" in empty_catalog.refused("trial", "use", run.id, 0)


def test_a_run_without_a_result_offers_no_configuration(trials):
    with pytest.raises(CatalogError, match="it is a queued trial"):
        trials.use(trials.run_trial(NAME, queue=True).id, 1)
