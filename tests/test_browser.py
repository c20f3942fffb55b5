"""The panel and reports in a real browser: on a laptop, on a phone, and on paper."""

import shutil

import pytest
import sweep
from browsing import browsing, needs_chromium, serving
from playwright.sync_api import expect
from support import Workspace
from sweep import IMPORTS, RUNS

pytestmark = needs_chromium

MARKUP = '<script>document.title = "run"</script><img src=x onerror="alert(1)"> & "quotes"'
LAPTOP = 1280
PHONE = 390
A4 = 688  # 210 mm, less the margins
UNFOLD = "document.querySelectorAll('details').forEach(details => details.open = true)"
CUT_OFF = """() => [...document.querySelectorAll('main *')].filter(element => {
  const box = element.getBoundingClientRect();
  const outside = box.left < -1 || box.right > document.documentElement.clientWidth + 1;
  const scrolls = element.matches('.scroll') && element.scrollWidth > element.clientWidth + 1;
  return box.width > 1 && (outside || scrolls);
}).map(element => element.outerHTML.slice(0, 120))"""


def comparing(*ids):
    return "/compare?" + "&".join(f"id={id}" for id in ids)


@pytest.fixture(scope="module")
def _sweep_folder(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("sweep"))
    sweep.fill(workspace)
    return workspace.folder


@pytest.fixture
def catalog(_sweep_folder, tmp_path):
    shutil.copytree(_sweep_folder / "catalog", tmp_path / "catalog")
    return Workspace(tmp_path)


@pytest.fixture
def page(catalog):
    with serving(catalog) as address, browsing(address) as page:
        yield page


def report(catalog, name, *ids, **options):
    path = catalog.folder / f"{name}.html"
    catalog.api.report(*ids, output=path, **options)
    return path.as_uri()


def every_result(catalog):
    columns = ["windows", "recall", "precision", "ece", "dollars", "above_baseline"]
    return [
        f"/recordings/{RUNS[0]}?slice=place",
        f"/recordings/{IMPORTS[0]}",
        comparing(*RUNS),
        comparing(*RUNS[3:9]) + "&slice=gold",
        comparing(RUNS[0], "half") + "&vary=review_policy",
        comparing(*IMPORTS) + "&slice=channel",
        "/arms?tag=sweep",
        report(catalog, "twelve", *RUNS),
        report(catalog, "labels", IMPORTS[0]),
        report(catalog, "arms", tags=["sweep"], columns=columns),
    ]


@pytest.mark.parametrize("width", [LAPTOP, PHONE])
def test_the_conclusion_is_on_the_first_screen_and_nothing_scrolls_sideways(page, catalog, width):
    page.set_viewport_size({"width": width, "height": 800})
    for url in every_result(catalog):
        page.goto(url)
        expect(page.locator(".headline p").first).to_be_in_viewport(ratio=1, timeout=1000)
        page.evaluate(UNFOLD)
        assert page.evaluate(CUT_OFF) == [], url
        assert "--" not in page.locator("main").inner_text()
    for url in ("/", "/?page=2", "/?tag=sweep&id=half"):
        page.goto(url)
        assert page.evaluate(CUT_OFF) == [], url
    expect(page.locator("td[data-label=cost]").first).to_have_text(
        f"${catalog.read(RUNS[0])['cost']['usd_total']:.2f}"
    )


def test_print_unfolds_the_detail_and_loses_nothing(page, catalog):
    page.set_viewport_size({"width": A4, "height": 1000})
    for url in every_result(catalog):
        page.emulate_media(media="screen")
        page.goto(url)
        detail = page.locator(".folded table").last
        assert not detail.evaluate("table => table.checkVisibility()")
        page.emulate_media(media="print")
        assert detail.evaluate("table => table.checkVisibility()")
        expect(page.locator("details table")).to_have_count(0)  # not every browser prints those
        assert page.evaluate(CUT_OFF) == [], url


def test_a_phone_breaks_no_label_in_the_middle(page):
    page.set_viewport_size({"width": PHONE, "height": 800})
    page.goto(f"/recordings/{IMPORTS[0]}")
    cells = page.get_by_role("region", name="commonest").locator("td")
    heights = {round(cell.bounding_box()["height"]) for cell in cells.all()}
    assert len(heights) == 1


def test_twelve_runs_are_ranked_under_distinct_labels_that_link_to_their_pages(page, catalog):
    result = catalog.api.compare(*RUNS)
    ranked = sorted(result.recordings, key=lambda entry: (entry.rank, -entry.score, entry.id))
    labels = [e.id.removeprefix("topics-roberta-").removesuffix("-finetuned") for e in ranked]
    page.goto(comparing(*reversed(RUNS)))
    assert " ".join(page.locator(".headline p").all_inner_texts()) == result.headline
    ranking = page.locator(".intervals").first
    assert ranking.locator(".who").all_inner_texts() == labels
    places = [dot.bounding_box()["x"] for dot in ranking.locator(".estimate").all()]
    assert places[:4] == sorted(places[:4], reverse=True)
    assert places[0] > places[-1]
    expect(page.locator(".plot").first.locator(".frame polyline")).to_have_count(12)

    page.get_by_role("heading", name="Paired tests").click()
    first_pair = page.get_by_role("region", name="Paired test").locator("tbody tr").first
    assert first_pair.locator("a").all_inner_texts() == labels[:2]
    ranking.get_by_role("link", name=labels[0]).click()
    assert page.url.endswith(f"/recordings/{ranked[0].id}")
    rubrics = page.locator(".rubrics").bounding_box()
    curve = page.locator(".plot").first.bounding_box()
    assert rubrics["y"] == curve["y"]


def test_the_arms_of_a_filter_each_get_a_mean_and_a_band(page, catalog):
    page.goto("/?tag=sweep")
    page.get_by_role("button", name="Table of arms").click()
    expect(page.locator(".intervals .who")).to_have_text(["1 lr00", "2 lr05", "3 lr10"])
    expect(page.locator(".frame polygon")).to_have_count(3)
    page.get_by_text("Change the arms").click()
    page.get_by_role("combobox", name="Metric").select_option("recall")
    page.get_by_role("button", name="Apply").click()
    expected = catalog.api.replicates(tags=["sweep"], metric="recall").headline
    expect(page.locator(".headline")).to_have_text(expected)


def test_sixty_labels_open_with_the_commonest_confusions(page, catalog):
    page.goto(f"/recordings/{IMPORTS[0]}")
    wrong = [c for c in catalog.api.stats(IMPORTS[0]).final.confusion if c.gold != c.answer]
    gold, answer, stories = max(wrong, key=lambda cell: cell.stories)
    first = page.get_by_role("region", name="commonest").locator("tbody tr").first
    assert first.locator("td").all_inner_texts() == [gold, answer, f"{stories} of 30"]
    expect(page.locator(".heat rect:not(.right)")).to_have_count(len(wrong))
    assert len(set(page.locator(".heat li span").all_inner_texts())) == 60


@pytest.mark.parametrize("width", [LAPTOP, PHONE])
def test_a_selection_outlives_pages_orders_filters_and_visits(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto("/?sort=id:desc")
    page.get_by_label(f"Select {RUNS[0]}").check()
    expect(page.locator("#selected")).to_have_text("1")
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("group", name="Selection")).to_contain_text(RUNS[0])
    page.get_by_role("combobox", name="Tag").select_option("sweep")
    page.get_by_role("button", name="Filter", exact=True).click()
    page.get_by_role("button", name="lr05", exact=True).first.click()
    expect(page.get_by_text("4 recordings match")).to_be_visible()
    page.get_by_role("button", name="accuracy").click()
    page.get_by_label(f"Select {RUNS[5]}").check()
    page.get_by_role("link", name=RUNS[6]).click()
    page.go_back()
    page.reload()
    expect(page.locator("#selected")).to_have_text("2")
    page.get_by_role("button", name="Compare the selected").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{RUNS[0]} against {RUNS[5]}")

    page.get_by_text("Change the recordings").click()
    page.get_by_role("checkbox", name=RUNS[5]).uncheck()
    page.get_by_label("Add a recording").fill(RUNS[9])
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{RUNS[0]} against {RUNS[9]}")


def test_search_by_id_and_compare_all_with_the_keyboard_alone(page):
    page.goto("/")
    page.get_by_label("Search").press_sequentially("lr05-seed")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_count(4)
    assert page.url.endswith("/?search=lr05-seed")
    page.get_by_role("button", name="Compare all 4").press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("4 recordings compared")


def test_a_refusal_can_be_reloaded(page, catalog):
    page.goto(f"/recordings/{RUNS[0]}")
    catalog.api.retire(RUNS[0])
    page.get_by_role("button", name="Publish", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("it is retired")
    assert page.reload().status == 200
    page.get_by_role("button", name="Restore as a draft").click()
    page.get_by_role("button", name="Publish and feature").click()
    expect(page.locator(".badge.featured")).to_be_visible()
    assert catalog.read(RUNS[0])["featured"]


def test_publishing_unrevealed_stories_asks_first(page, catalog):
    page.goto("/recordings/half")
    page.get_by_role("link", name="Publish\u2026").click()
    expect(page.get_by_text("whose true label it never revealed")).to_be_visible()
    assert catalog.read("half")["status"] == "draft"
    page.get_by_role("button", name="Publish, and disclose the labels").click()
    expect(page.locator(".badge.published")).to_be_visible()


def test_a_line_break_reaches_the_query_as_typed(page):
    page.goto("/sql")
    page.get_by_label("Query").fill("SELECT hex('a\nb')")
    page.get_by_role("button", name="Run").click()
    expect(page.locator("tbody td")).to_have_text("610A62")


def test_a_title_full_of_markup_stays_text(page, catalog):
    catalog.api.edit("half", title=MARKUP, notices=[MARKUP], tags=[MARKUP])
    page.set_viewport_size({"width": PHONE, "height": 700})
    for url in (
        "/",
        "/recordings/half",
        comparing("half", RUNS[0]) + "&force=on",
        "/sql?q=SELECT title FROM recordings",
        report(catalog, "half", "half"),
    ):
        page.goto(url)
        page.evaluate(UNFOLD)
        assert MARKUP in page.locator("main").inner_text()
        assert page.locator("main script, img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE
