"""A real `serve` in headless Chromium."""

import re
import shutil
import signal
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = '<script>document.title = "run"</script><img src=x onerror="alert(1)"> & "quotes"'

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, five_runs):
    """Fails the test if the browser reports an error, or asks anything of another server."""
    with subprocess.Popen(
        five_runs.argv("serve", "--port", 0), stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            address, faults = re.search(r"http://\S+", server.stderr.readline())[0], []
            with browser.new_context(base_url=address) as context:
                page = context.new_page()
                page.on("pageerror", lambda error: faults.append(error))
                page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
                page.on(
                    "request",
                    lambda r: r.url.startswith((address, "data:", "file:")) or faults.append(r.url),
                )
                yield page
        finally:
            server.send_signal(signal.SIGTERM)
        assert "Traceback" not in server.stderr.read()
    assert faults == []


def drawn_charts(page):
    page.wait_for_load_state()
    return page.eval_on_selector_all(
        "figure img", "images => images.filter(image => image.naturalWidth).length"
    )


def test_filter_and_compare_with_the_keyboard_alone(page):
    page.goto("/")
    page.get_by_label("Search").press_sequentially("run half")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_count(2)
    assert "search=run+half" in page.url
    page.get_by_label("Compare half-strong").focus()
    for key in ("Space", "Tab", "Tab", "Space", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", level=1)).to_have_text("half-strong against half-weak")
    expect(page.get_by_text("exact McNemar p").first).to_be_visible()
    assert drawn_charts(page) == 3


def test_publish_gives_its_reasons_and_then_succeeds(page, five_runs):
    five_runs.api.edit("strong", notices=[])
    page.goto("/recordings/strong")
    page.get_by_role("button", name="Publish", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("has no notice")
    five_runs.api.edit("strong", notices=["Now it has one."])
    page.get_by_role("button", name="Publish and feature").click()
    expect(page.locator(".badge.featured")).to_be_visible()
    assert (five_runs.read("strong")["status"], five_runs.read("strong")["featured"]) == (
        "published",
        True,
    )


def test_a_trial_leads_to_the_production_run(page, five_runs):
    run = five_runs.write_run("partly", count=280, modes=["reject_half"])
    five_runs.add("partly", run)
    verdicts = five_runs.api.trials.add_collection(run.corpus, name="backlog")["verdicts"]
    page.goto("/workers")
    page.get_by_role("link", name="backlog").click()
    for row, floor in [(1, "0"), (2, "0.8")]:
        fields = page.get_by_role("group", name=f"Configuration {row}")
        fields.get_by_role("combobox").first.select_option(label="replay, final")
        fields.get_by_label("Floor").fill(floor)
        fields.get_by_label("own fields").fill("recording=partly")
    page.get_by_role("button", name="Start the trial").click()
    expect(page.get_by_text(f"agreement on {verdicts} recorded decisions")).to_be_visible()

    page.get_by_role("button", name="Use this configuration").nth(1).click()
    expect(page.get_by_text(f"{280 - verdicts} pending")).to_be_visible()
    expect(page.get_by_text("floor=0.8")).to_be_visible()
    page.get_by_role("button", name="Run over the whole collection").click()
    expect(page.get_by_text(f"{280 - verdicts} stories decided")).to_be_visible()

    page.get_by_role("link", name="Back to backlog").click()
    expect(page.get_by_text("0 pending", exact=True)).to_be_visible()
    expect(page.locator("tbody tr")).to_have_count(2)
    expect(page.locator("tbody .badge.trial")).to_have_count(1)
    assert five_runs.rows("SELECT count(*) FROM decisions") == [(280 - verdicts,)]


def test_a_title_full_of_markup_stays_text_at_phone_width(page, five_runs):
    five_runs.api.edit("strong", title=MARKUP, notices=[MARKUP], tags=[MARKUP])
    five_runs.ok("report", "strong", "weak", "--output", five_runs.folder / "report.html")
    page.set_viewport_size({"width": 360, "height": 700})
    sql, report = "/sql?q=SELECT title FROM recordings", (five_runs.folder / "report.html").as_uri()
    for url in ("/", "/recordings/strong", "/compare?id=strong&id=weak", sql, report):
        page.goto(url)
        expect(page.get_by_text(MARKUP).first).to_be_visible()
        assert page.locator("script, img[src=x]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert drawn_charts(page) == 3
