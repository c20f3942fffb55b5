"""The Workers pages, from a real `serve` in headless Chromium."""

import re

import pytest
from browsing import browsing, needs_chromium, serving
from playwright.sync_api import expect
from trial_support import NAME, add_rows, decisions, synthetic, wait_until

from cyclotron_catalog.web.server import create_app

pytestmark = [needs_chromium, pytest.mark.usefixtures("plug_ins")]

COLLECTION = f"/workers/{NAME}"
RUN_BUTTON = "Run over the whole collection"


@pytest.fixture
def trials(empty_catalog):
    add_rows(empty_catalog, synthetic(440, decided=40))
    empty_catalog.api.trials.save_settings(NAME, "engine=counting")
    return empty_catalog.api.trials


@pytest.fixture
def page(plug_ins, empty_catalog, trials):
    with serving(empty_catalog) as address, browsing(address) as page:
        yield page


def press(page, name):
    page.get_by_role("button", name=name).click()


def row(page, number):
    return page.get_by_role("group", name=f"Configuration {number}")


def test_a_trial_leads_to_the_production_run(page, empty_catalog):
    page.goto("/workers")
    page.get_by_role("link", name=NAME).click()
    expect(page.get_by_text("Coverage is the share that gets a label")).to_be_visible()
    row(page, 2).get_by_label("Floor").fill("0.01")
    row(page, 2).get_by_label("Columns").fill("text, title")
    page.get_by_label("Target").fill("0.9")
    press(page, "Start the trial")
    expect(page.get_by_text("Configurations 1 and 2 have no floor")).to_be_visible()

    page.get_by_role("button", name="Use this configuration").nth(1).click()
    expect(
        page.get_by_text("counting,preset=default,columns=text+title,floor=0.01")
    ).to_be_visible()
    press(page, RUN_BUTTON)
    expect(page.get_by_text("400 stories decided under")).to_be_visible()

    page.get_by_role("link", name=f"Back to {NAME}").click()
    expect(page.get_by_text("0 pending", exact=True)).to_be_visible()
    expect(page.locator("tbody .badge.trial")).to_have_count(1)
    assert len(decisions(empty_catalog)) == 400


def test_a_stale_page_runs_nothing_and_says_what_changed(page, trials):
    page.goto(COLLECTION)
    trials.save_settings(NAME, "floor=0.9")
    press(page, RUN_BUTTON)
    expect(page.get_by_role("alert")).to_contain_text("floor was 0 and is 0.9")
    assert trials.ledger() == []
    press(page, RUN_BUTTON)
    expect(page.get_by_text(re.compile(r"400 stories decided under .*floor=0.9"))).to_be_visible()


def test_cancel_keeps_the_focus_while_a_run_moves_from_waiting_to_cancelled(
    page, trials, empty_catalog
):
    gates = [empty_catalog.folder / name for name in ("first", "second")]
    add_rows(empty_catalog, synthetic(440, decided=40), name="other")
    for name, gate in zip(("other", NAME), gates, strict=True):
        gate.mkdir()
        trials.save_settings(name, f"engine=gated,gate={gate}")
    trials.run_worker("other", queue=True)
    wait_until((gates[0] / "waiting").exists)
    page.goto("/workers")
    expect(page.get_by_text("32 of 400 stories decided")).to_be_visible()

    page.goto(COLLECTION)
    press(page, RUN_BUTTON)
    expect(page.get_by_role("status")).to_contain_text("Waiting for its turn")
    cancel = page.get_by_role("button", name="Cancel")
    cancel.focus()
    (gates[0] / "open").touch()
    expect(page.get_by_role("status")).to_contain_text("32 of 400 stories decided")
    expect(cancel).to_be_focused(timeout=1000)

    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Stopping")
    (gates[1] / "open").touch()
    expect(page.locator(".badge.cancelled")).to_be_visible()
    (run,) = trials.ledger(NAME)
    assert 32 < run.done < 400
    expect(page.get_by_text(f"{run.done} of 400 stories decided")).to_be_visible()
    expect(page.get_by_text("Settings: engine=gated")).to_be_visible()


def test_a_double_click_starts_one_run(page, trials):
    page.goto(COLLECTION)
    page.get_by_role("button", name="Start the trial").dblclick()
    expect(page.get_by_role("heading", name="Your choice")).to_be_visible()
    assert len(trials.ledger()) == 1


def test_a_form_that_is_sent_twice_leads_to_the_same_run(empty_catalog, trials):
    client = create_app(empty_catalog.path).test_client()
    first, second = (client.post(f"{COLLECTION}/trial", data={"floor-1": "0.5"}) for _ in "12")
    assert (second.status_code, second.location) == (303, first.location)
    other = client.post(f"{COLLECTION}/trial", data={"floor-1": "0.6"}, follow_redirects=True)
    assert "is queued" in other.text
    assert 'value="0.6"' in other.text
    cancels = [client.post(f"{first.location}/cancel") for _ in "12"]
    assert [response.location for response in cancels] == [first.location] * 2
    assert "It never started" in client.get(first.location).text


def test_the_pages_fit_a_phone_name_no_flag_and_offer_only_what_can_run(
    page, trials, empty_catalog
):
    rows = [{"id": "a", "title": "publish 0.9", "decision": "publish"}]
    add_rows(empty_catalog, rows, name="new", labels={"publish": "good news"})
    thin = trials.run_trial("new", ["engine=parrot", "engine=echo"])
    full = trials.run_trial(NAME, ["floor=0", "engine=parrot"])
    page.set_viewport_size({"width": 390, "height": 800})
    for url in ("/workers", COLLECTION, "/workers/new", f"/runs/{full.id}", f"/runs/{thin.id}"):
        page.goto(url)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert not re.search(r"--\w|labels=", page.inner_text("main"))
    expect(page.get_by_role("button", name="Use this configuration")).to_have_count(1)
