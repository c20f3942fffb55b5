"""The panel's queue and decisions, through Flask's client and in Chromium."""

import io
import re

import pytest
from browsing import browsing, needs_chromium, serving
from playwright.sync_api import expect
from review_support import add_newsroom, csv_text, queued, read_csv
from trial_support import NAME, add_rows, verdicts

from cyclotron_catalog.web.server import create_app

QUEUE = f"/workers/{NAME}/queue"
DECISIONS = f"/workers/{NAME}/decisions"


@pytest.fixture
def newsroom(empty_catalog, plug_ins):
    return add_newsroom(empty_catalog)


@pytest.fixture
def client(newsroom):
    return create_app(newsroom.path).test_client()


@pytest.fixture
def page(newsroom):
    with serving(newsroom) as address, browsing(address) as opened:
        yield opened


def upload(client, content):
    data = {"file": (io.BytesIO(content.encode()), "filled.csv")}
    return client.post(f"{QUEUE}/upload", data=data, follow_redirects=True).text


def press(page, key):
    """Press a key of the queue, and wait until the next page can take another."""
    with page.expect_navigation():
        page.keyboard.press(key)


@pytest.mark.parametrize("listing", ["queue", "decisions"])
def test_a_download_is_what_the_command_prints(newsroom, client, listing):
    printed = newsroom.ok("collection", listing, NAME, "--format", "csv")
    assert client.get(f"/workers/{NAME}/{listing}.csv").text == printed


def test_a_refused_upload_names_the_line_and_no_flag(newsroom, client):
    before = newsroom.files()
    shown = upload(client, "id,decision\nlong,zzz\n")
    assert "Nothing was recorded. filled.csv, line 2" in shown
    assert not re.search(r"--[a-z]|labels=", shown)
    assert newsroom.files() == before


def test_an_upload_may_be_larger_than_other_forms(client):
    assert "Recorded 1 decision" in upload(client, f"id,text,decision\nlong,{'x' * 2**21},reject\n")


def test_a_count_leads_to_its_stories(client):
    shown = client.get(f"{DECISIONS}?label=reject&decided_by=worker").text
    assert "reject 0.95" in shown
    assert "reject 0.9<" not in shown


@pytest.mark.parametrize(
    ("url", "status"),
    [
        ("/workers/nothing/queue", 404),
        (f"{QUEUE}?story=nothing", 404),
        (f"{QUEUE}?skip=-1", 422),
        (f"{QUEUE}?skip=99", 200),
        (f"{DECISIONS}?skip={10**30}", 422),
        (f"{DECISIONS}?label=reject", 422),
    ],
)
def test_an_odd_address_gets_a_page(client, url, status):
    assert client.get(url).status_code == status


def test_people_can_start_on_stories_that_the_worker_has_not_reached(empty_catalog):
    add_rows(empty_catalog, [{"id": "a", "title": "First"}], labels={"publish": "good news"})
    client = create_app(empty_catalog.path).test_client()
    assert "decide some yourself" in client.get(QUEUE).text
    assert "First" in client.get(f"{QUEUE}?unreached=1").text
    url = f"{QUEUE}/decide?story=a&unreached=1"
    after = client.post(url, data={"label": "publish"}, follow_redirects=True)
    assert "Every story is decided" in after.text


@needs_chromium
def test_a_curator_decides_skips_and_undoes_with_one_key(newsroom, page):
    page.goto(f"/workers/{NAME}")
    page.get_by_role("link", name="Review the queue (4)").click()
    expect(page.get_by_text("This story has no text.")).to_be_visible()
    page.wait_for_load_state()
    press(page, "3")
    expect(page.get_by_text("best guess is reject, with a score of 0.510")).to_be_visible()
    press(page, "s")
    expect(page.get_by_text("word END")).to_be_visible()
    press(page, "1")
    expect(page.locator("#story")).to_have_text("publish 0.7 <b>bold</b>")
    assert queued(newsroom) == ["-dash", "007"]
    assert (verdicts(newsroom)["blank"], verdicts(newsroom)["long"]) == (None, "publish")
    press(page, "u")
    expect(page.get_by_text("word END")).to_be_visible()
    assert queued(newsroom) == ["-dash", "long", "007"]


@needs_chromium
def test_a_held_key_decides_one_story(newsroom, page):
    page.goto(QUEUE)
    with page.expect_navigation():
        page.keyboard.down("2")
    page.keyboard.down("2")
    press(page, "s")
    assert queued(newsroom) == ["-dash", "long", "007"]


@needs_chromium
def test_a_double_click_decides_one_story(newsroom, page):
    page.goto(QUEUE)
    with page.expect_navigation():
        page.get_by_role("button", name="reject").click()
    page.get_by_role("button", name="reject").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    press(page, "s")
    assert queued(newsroom) == ["-dash", "long", "007"]


@needs_chromium
def test_the_queue_is_downloaded_filled_in_uploaded_and_undone(newsroom, page):
    page.goto(QUEUE)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the queue as CSV").click()
    rows = read_csv(download.value.path().read_text())
    filled = newsroom.write("filled.csv", csv_text([row | {"decision": "reject"} for row in rows]))
    page.get_by_label("File of decisions").set_input_files(filled)
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("status")).to_contain_text("Recorded 4 decisions (4 reject)")
    assert queued(newsroom) == []
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#left")).to_contain_text("4 stories")


@needs_chromium
def test_on_a_phone_the_pages_fit_and_a_click_corrects_the_worker(newsroom, page):
    page.set_viewport_size({"width": 390, "height": 700})
    for url in (f"{QUEUE}?story=long", DECISIONS):
        page.goto(url)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.get_by_role("link", name="reject 0.95").click()
    page.get_by_role("button", name="publish").click()
    expect(page.locator("#last")).to_contain_text("publish for “reject 0.95”")
    assert verdicts(newsroom)["sure"] == "publish"
