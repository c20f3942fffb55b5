"""The rules for local paths and deployments' names, and what each stops or hides."""

import json
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st
from released import copy_released
from support import files_under
from tampering import edit_corpus, repin

from cyclotron_catalog import RefusedError
from cyclotron_catalog.domain import privacy
from cyclotron_catalog.domain.deployments import deployment_hash
from cyclotron_catalog.domain.paths import holds_path, without_common_folder

DEPLOYMENT = deployment_hash("foundry", "kestrel-prod-7")
PATHS = [
    "/data/audit/x.csv",
    "/Users/First Last/Quiet Audit/notes.txt",
    "/My Data/audit",
    "/audit.csv",
    "/audit",
    "/quiet audit/x",
    "/données/audit",
    "~/audit",
    "~someone/audit",
    r"C:\Users\First Last\audit",
    "d:/audit",
    r"\\server\audit\x",
    "file:///audit",
    "sqlite:////data/audit.db",
    r"\Users\jo\audit",
    r"\Quiet Audit\notes.txt",
    r"\\Users\\jo\\audit",
    r"~\audit\x",
    "%2FUsers%2Fjo%2Faudit",
    "%252fdata%252faudit",
    "C%3A%5Caudit",
    r"\/audit\/x",
    r"%USERPROFILE%\audit",
    r"$env:USERPROFILE\audit",
    "$HOME/audit",
    "${HOME}/audit",
    "vscode://file/audit/x.py",
    "http://localhost:6006/?logdir=%2Fhome%2Fjo%2Faudit",
    "/v1/audit/notes.txt",
    "/v1/home/jo",
    "/v1/Quiet Audit/x",
    "/audit/v1/chat",
    "C:/v1/chat",
]


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(
    "sentence",
    ["{}", "See {}.", "({})", '"{}"', "`{}`", "--out={}", "host:{}", "a\n{}", "https://a.org {}"],
)
def test_a_path_is_noticed_wherever_it_stands(path, sentence):
    assert holds_path(sentence.format(path))


@pytest.mark.parametrize(
    "text",
    [
        "数据在/audit/x.csv",
        "(see)/home/audit/x",
        "It ended./Users/audit",
        "**/audit/x**",
        "run 3 /scratch",
        "“/scratch”",
        "the folder /my audit/x",
    ],
)
def test_a_path_is_noticed_after_other_signs_and_words(text):
    assert holds_path(text)


@pytest.mark.parametrize(
    "text",
    [
        "precision/recall/F1, and/or 3/4 of it on 2026/01/31",
        "qualité/prix/délai, 精度/召回/其他",
        "https://example.org/home/x?next=/a/b#/c/d and s3://bucket/data/x.csv",
        "good / bad / neither, at $5 /month, 5%/10%/15%, +/-0.5/run",
        "(a)/(b)/(c), <rubric>text</rubric></all>",
        "data/x.csv, ./data/x.csv and ../data/x.csv",
        "about ~5/day; plan B: / or not",
        "pre-/post-/mid-test, C#/F#/Java, A*/B/C, yes?/no/maybe, 10°/20°/30°, €/month/seat",
        "हाँ/नहीं/शायद, ใช่/ไม่/อาจ, 👍/ok/no",
        "good /bad",
        "Sensex up 2% /Nifty flat",
        "Seen on /r/news",
        "Calls to /v1/chat/completions.",
        "POST `/api/v2/classify`, (/v1/messages) or /api/generate",
        r"https://example.org/a%20b%2Fc and https:\/\/example.org\/home\/x",
        r"95%/5% of precision%2Frecall, in $USD/month",
        r"$\alpha\beta$, \d+\s\w, one\ntwo\n, as in ~\cite{x}, yes\no",
    ],
)
def test_urls_ratios_and_relative_paths_pass(text):
    assert not holds_path(text)


@pytest.mark.parametrize(
    ("paths", "left"),
    [
        (["/data/audit/cats/1.jpg", "/data/audit/dogs/1.jpg"], ["cats/1.jpg", "dogs/1.jpg"]),
        (["/data/audit/1.jpg"], ["1.jpg"]),
        (["%2Fdata%2Faudit%2F1.jpg", "%2Fdata%2Faudit%2F2.jpg"], ["1.jpg", "2.jpg"]),
        (["/data/audit/1.jpg", "/home/audit/2.jpg"], ["1.jpg", "2.jpg"]),
        ([r"C:\audit\1.jpg", r"C:\audit\new\2.jpg"], ["1.jpg", "new/2.jpg"]),
    ],
)
def test_paths_lose_their_common_folder(paths, left):
    assert list(without_common_folder(paths).values()) == left


@given(
    st.sampled_from([str.lower, str.upper, str.title]),
    st.sampled_from(["-", "_", " ", ".", ""]),
    st.sampled_from(["{}", "On {}.", "{0}@3 and {0}", "run_{}_b", "在{}上"]),
)
def test_a_deployment_is_found_in_any_case_and_joining(case, separator, sentence):
    name = case(separator.join(["kestrel", "prod", "7"]))
    hidden = privacy.without_deployment(sentence.format(name), DEPLOYMENT)
    assert hidden == sentence.format("microsoft-decision-1")


def test_only_the_whole_name_of_a_private_deployment_is_replaced():
    others = "kestrel-prod-77, kestrel-prod and akestrel-prod-7"
    assert privacy.without_deployment(others, DEPLOYMENT) == others
    assert deployment_hash("foundry", "Microsoft-Decision-1") is None
    assert deployment_hash("openai", "kestrel-prod-7") is None


def test_a_deployment_named_by_a_plain_word_leaves_headlines_alone():
    plain = deployment_hash("foundry", "production")
    assert privacy.masked_story_text("Oil production falls", plain) == "Oil production falls"
    assert privacy.masked("Asked production", plain) == "Asked microsoft-decision-1"


class Shown(NamedTuple):
    story_id: str
    counts: dict


def test_clearing_keeps_the_shape_of_a_result_and_different_texts_different():
    result = [Shown("/data/audit/1.jpg", {"/data/audit/cat": 1, "/data/audit/dog": 2.5})]
    (cleared,) = privacy.cleared(result, [])
    assert cleared == Shown("1.jpg", {"[local path]": 1, "[local path 2]": 2.5})
    assert type(cleared) is Shown


def test_nothing_leaves_inside_a_value_that_cannot_be_read():
    with pytest.raises(TypeError, match="bytes"):
        privacy.cleared({"blob": b"/data/audit/x"}, [])


@pytest.mark.parametrize(
    ("write", "place"),
    [
        (lambda r, text: r.update(summary=text), "summary"),
        (lambda r, text: r["notice"].append(text), r"notice\[1\]"),
        (lambda r, text: r["setup"]["corpus"].update(label_provenance=text), "setup.corpus"),
        (lambda r, text: r.update(mine={text: 1}), "mine"),
    ],
)
def test_prose_with_a_path_is_named_by_publish_the_export_and_a_report(two_drafts, write, place):
    two_drafts.api.publish("a")
    for id in "ab":
        two_drafts.edit(id, lambda recording: write(recording, "From /data/Quiet Audit/x.csv"))
    out = two_drafts.folder / "out"
    for leave in (
        lambda: two_drafts.api.publish("b"),
        lambda: two_drafts.api.export_published(out),
        lambda: two_drafts.api.report("a", output=out / "one.html"),
        lambda: two_drafts.api.report("a", "b", output=out / "both.html"),
    ):
        with pytest.raises(RefusedError, match=f"local path in {place}.*Quiet Audit"):
            leave()
    assert not out.exists()


def exported(workspace, id):
    workspace.api.export_published(workspace.folder / "site")
    return json.loads((workspace.folder / "site" / id / "recording.json").read_bytes())


def test_a_model_that_goes_by_its_path_is_withheld_whole_with_a_warning(two_drafts):
    two_drafts.edit("a", lambda r: r["setup"].update(decision_model="/models/Quiet Audit/m.gguf"))
    two_drafts.api.publish("a")
    assert exported(two_drafts, "a")["setup"]["decision_model"] == "[local path]"
    assert "in setup is hidden" in two_drafts.warnings[-1]


def test_a_run_whose_story_ids_are_paths_is_not_published(empty_catalog, short_run):
    empty_catalog.add("a", short_run, window_size=10)
    for name in ("fixture.json", "predictions.jsonl"):
        data = empty_catalog.files()[f"a/{name}"]
        empty_catalog.write(f"catalog/a/{name}", data.replace(b'"story-', b'"/data/audit/story-'))
        repin(empty_catalog, "a", name)
    assert "story ids that are local paths" in empty_catalog.refused("publish", "a")
    empty_catalog.edit("a", lambda recording: recording.update(status="published"))
    with pytest.raises(RefusedError, match="story ids that are local paths"):
        exported(empty_catalog, "a")


def test_a_title_with_a_path_does_not_keep_its_run_from_being_published(empty_catalog, short_run):
    edit_corpus(short_run, lambda stories: stories[0].update(title="A flaw in /etc/audit/x"))
    empty_catalog.add("a", short_run, window_size=10)
    empty_catalog.api.publish("a")
    exported(empty_catalog, "a")
    assert b"audit" not in b"".join(files_under(empty_catalog.folder / "site").values())


def test_a_deployments_name_is_stored_nowhere_and_hidden_when_typed_later(empty_catalog):
    foundry = {"decision_provider": "foundry", "decision_model": "kestrel-prod-7"}
    run = empty_catalog.write_run(count=70, protocol=foundry)
    empty_catalog.add("a", run, engine_commit="KESTREL-PROD-7@abc")
    assert b"kestrel" not in b"".join(empty_catalog.files().values()).lower()
    empty_catalog.api.edit("a", summary="On Kestrel Prod 7.")
    empty_catalog.api.publish("a")
    assert exported(empty_catalog, "a")["summary"] == "On microsoft-decision-1."
    empty_catalog.api.unpublish("a")
    empty_catalog.api.rename("a", "kestrel-prod-7-b")
    assert "private deployment in its id" in empty_catalog.refused("publish", "kestrel-prod-7-b")


def test_a_name_that_the_original_stored_is_hidden_or_stops_the_export(two_drafts):
    def name_it(name):
        foundry = {"decision_provider": "foundry", "decision_model": name}
        two_drafts.edit("a", lambda recording: recording["setup"].update(foundry))

    two_drafts.api.publish("a")
    name_it("our-deployment")
    assert exported(two_drafts, "a")["setup"]["decision_model"] == "microsoft-decision-1"
    name_it("story-00001")  # a string that the pinned files hold
    with pytest.raises(RefusedError, match=r"a/fixture\.json holds a local path or deployment"):
        exported(two_drafts, "a")


def test_what_the_first_release_stored_passes_check_and_can_be_published(empty_catalog):
    released = copy_released(empty_catalog)
    assert [finding for finding in released.api.check() if finding.severity == "error"] == []
    released.api.edit("half", summary="A summary.", notices="A notice.")
    released.api.publish("half", disclose_labels=True)
    assert exported(released, "full")["featured"]
