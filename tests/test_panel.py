import csv
import io
import re
from html import unescape

import pytest
from released import copy_released

from cyclotron_catalog.web import listing, sql
from cyclotron_catalog.web.server import create_app
from cyclotron_catalog.web.wording import worded

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i - 1 FROM n) SELECT i FROM n"


@pytest.fixture
def client(five_runs):
    return create_app(five_runs.path).test_client()


def listed(response):
    return re.findall(r'aria-label="Select ([^"]+)"', response.text)


def words(response):
    """What a reader sees of a page."""
    return " ".join(unescape(re.sub("<[^>]*>", " ", response.text)).split())


def offered(client, id):
    """The changes of status on a recording's page."""
    page = client.get(f"/recordings/{id}").text
    return re.findall(rf'"/recordings/{id}/(?:disclosure/)?(\w+)"', page)


def test_pages_of_the_list_keep_its_filter_order_and_selection(client, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_SIZE", 2)
    form = "/choose?search=&tag=all&tag=&sort=id:desc&id=weak"
    first = client.get(form, follow_redirects=True)
    second = client.get(f"{form}&page=2", follow_redirects=True)
    assert (listed(first), listed(second)) == (["weak", "strong"], ["middling"])
    assert second.request.query_string == b"tag=all&sort=id:desc&page=2&id=weak"
    assert "3 recordings match" in words(second)
    assert "Not on this page: weak" in words(second)


def test_the_filters_offer_the_values_that_exist(client):
    page = words(client.get("/?tag=synthetic&tag=reject_half"))
    assert "2 recordings match" in page
    for choice in ("all (3)", "reject_half (2)", "synthetic-strong (1)"):
        assert choice in page


def test_a_broken_recording_is_named_and_the_rest_are_listed(five_runs, client):
    (five_runs.path / "weak" / "recording.json").write_text("{")
    page = client.get("/")
    assert len(listed(page)) == 4
    assert "weak/recording.json is not valid JSON" in page.text


@pytest.mark.parametrize(
    ("url", "status", "said"),
    [
        ("/?search=nothing-like-it", 200, "Clear the filters"),
        ("/?page=9", 200, "There is no such page"),
        ("/?sort=cots", 422, "did you mean cost"),
        ("/?since=yesterday", 422, "not a date"),
        ("/recordings/storng", 404, "did you mean strong"),
        ("/recordings/strong?cycles=1:999", 422, "1:140"),
        ("/recordings/strong?cycles=5:60", 200, "cycles 5 to 60 hold no whole window"),
        ("/recordings/strong?slice=gold", 200, "Accuracy by gold"),
        ("/compare", 200, "It takes two or more"),
        ("/compare?id=strong", 200, "It takes two or more"),
        ("/compare?id=strong&id=weak&id=storng", 404, "did you mean strong"),
        ("/compare?id=strong&id=weak&metric=recall", 200, "Recall of publish"),
        ("/compare?id=strong&id=weak&metric=speed", 422, "balanced_accuracy"),
        ("/compare?id=strong&id=weak&baseline=middling", 200, "strong against weak"),
        ("/compare?id=strong&id=half-weak", 409, "\u201cThe experiment varies: review_policy"),
        ("/compare?id=strong&id=half-weak&vary=review_policy", 200, "What varies: review_policy"),
        ("/compare?id=strong&id=half-weak&force=on", 200, "forced across benchmarks"),
        ("/arms?tag=all&by=replicate_of&force=on", 200, "\u201cThe experiment varies: decision_"),
        ("/arms", 409, "\u201cCompare anyway"),
        ("/arms?tag=all", 200, "3 arms compared"),
        ("/arms?tag=none", 404, "no recording matches"),
        ("/report.html", 200, "name one or more recordings"),
        ("/report.html?id=half-weak&cycles=3:9", 200, "\u201cCycles: 71:140"),
        ("/sql?q=DELETE FROM tags", 422, "read-only"),
        ("/sql?q=SELECT 1&time_limit_s=soon", 422, "\u201cTime limit\u201d must be a number"),
        (f"/sql?q=SELECT count(*) FROM ({ENDLESS})&time_limit_s=0.1", 422, "\u201cTime limit"),
        ("/sql.csv?q=ATTACH 'x' AS x", 422, "read-only"),
        ("/sql.csv?q=SELECT json(iif(n < 100, 1, 'bad')) FROM predictions", 422, "JSON"),
        ("/workers", 200, "collection add"),
        ("/workers/nothing", 404, "no collection"),
        ("/runs/nothing", 404, "no run"),
    ],
)
def test_a_page_says_what_is_wrong_or_what_to_do_next(client, url, status, said):
    response = client.get(url, follow_redirects=True)
    assert response.status_code == status
    assert said in words(response)
    assert not re.search(r"--[a-z]|`", words(response))


def test_an_address_cannot_make_the_panel_read_a_file(five_runs, client):
    files = [five_runs.write(f"{name}.csv", "id,gold,label\n1,x,x\n2,y,x\n") for name in "ab"]
    for path in ("/compare", "/report.html"):
        response = client.get(path, query_string={"id": files}, follow_redirects=True)
        assert response.status_code == 422
        assert "is not a valid id" in response.text


@pytest.mark.parametrize(
    ("message", "html"),
    [
        ("give `force=True`", "choose \u201cCompare anyway\u201d"),
        ("`cycles=1:9 metric=f1`", "\u201cCycles: 1:9\u201d and \u201cMetric: f1\u201d"),
        ("run `upgrade a corpus=FILE`", "run <code>upgrade a</code>, giving the corpus"),
        ("no tag 'a `force=True`'", "no tag &#39;a `force=True`&#39;"),
        ("no tag '`list`'; see `list`", "no tag &#39;`list`&#39;; see the list of recordings"),
        ("<b> `<i>` and one `", "&lt;b&gt; <code>&lt;i&gt;</code> and one `"),
    ],
)
def test_a_parameter_is_worded_as_its_control(message, html):
    assert worded(message) == html


def test_a_page_offers_only_the_changes_that_can_work(five_runs, client):
    assert offered(client, "weak") == ["publish", "feature", "retire"]
    for action, state, then in [
        ("feature", ("published", True), ["unfeature", "unpublish", "retire"]),
        ("unfeature", ("published", False), ["feature", "unpublish", "retire"]),
        ("retire", ("retired", False), ["unpublish"]),
    ]:
        assert client.post(f"/recordings/weak/{action}").status_code == 303
        assert (five_runs.read("weak")["status"], five_runs.read("weak")["featured"]) == state
        assert offered(client, "weak") == then
    assert "Restore as a draft" in client.get("/recordings/weak").text

    five_runs.api.edit("strong", notices=[])
    assert offered(client, "strong") == ["retire"]
    assert "has no notice" in client.get("/recordings/strong").text


def test_an_import_has_no_publishing_curve_or_rubric(five_runs, client):
    file = five_runs.write("a.csv", "id,gold,label\n1,x,x\n2,y,x\n")
    five_runs.api.import_predictions(file, id="a", title="A", window_size=1)
    assert offered(client, "a") == ["retire"]
    for url in ("/recordings/a", "/report.html?id=a"):
        text = re.sub(r"(?s)<style>.*</style>", "", client.get(url).text).lower()
        assert not re.search("publish|learning|rubric", text)


def test_two_that_claim_to_be_featured_are_offered_the_remedy(five_runs, client):
    for id in ("strong", "weak"):
        five_runs.edit(id, lambda recording: recording.update(status="published", featured=True))
    assert "choose with \u201cFeature only this one" in client.get("/").text
    for id in ("strong", "weak"):
        page = client.get(f"/recordings/{id}").text
        assert "badge featured" not in page
        assert "Feature only this one" in page
    assert "badge featured" in client.post("/recordings/weak/feature", follow_redirects=True).text
    assert not five_runs.read("strong")["featured"]


def test_unrevealed_labels_are_not_published_without_consent(five_runs, client):
    refused = client.post("/recordings/half-weak/publish", follow_redirects=True)
    assert "Publish, and disclose the labels" in refused.text
    assert five_runs.read("half-weak")["status"] == "draft"


def test_a_page_opens_though_its_prose_stops_a_report(five_runs, client):
    five_runs.edit("weak", lambda recording: recording.update(summary="See /data/lab/notes.txt"))
    refused = client.get("/report.html?id=weak", follow_redirects=True)
    assert (refused.status_code, refused.request.path) == (200, "/recordings/weak")
    assert "this would give away something private" in refused.text


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("/report.html?id=weak", "weak.html"),
        ("/report.html?id=weak&id=strong&cycles=71:", "strong-against-weak-cycles-71-to-140.html"),
        ("/report.html?id=weak&id=strong&id=middling", "strong-and-2-other-recordings.html"),
        ("/report.html?arms=on&tag=all", "arms-synthetic-strong-and-2-other-arms.html"),
        ("/sql.csv?q=SELECT * FROM leaderboard", "leaderboard.csv"),
        ("/sql.csv?q=SELECT 1", "query.csv"),
    ],
)
def test_a_download_is_named_for_what_it_holds(client, url, name):
    assert client.get(url).headers["Content-Disposition"] == f"attachment; filename={name}"


@pytest.mark.parametrize(
    ("metric", "options"),
    [("", {"cycles": "1:"}), ("f1", {"cycles": "1:"}), ("recall", {"metric": "recall"})],
)
def test_a_comparison_links_to_the_test_of_its_setups(five_runs, client, metric, options):
    page = client.get(f"/compare?id=strong&id=weak&metric={metric}").text
    link = unescape(re.search('href="(/arms[^"]*)"', page)[1])
    assert ("metric=" in link) == (metric == "recall")
    expected = five_runs.api.replicates(setup_of=["strong", "weak"], **options)
    assert expected.headline.partition(" (")[0] in words(client.get(link))


def test_the_baseline_of_a_table_of_arms_holds_in_its_report(empty_catalog):
    for seed, placement in enumerate(["system", "system", "hidden-place", "hidden-place"]):
        protocol = {"decision_model": "synthetic", "decision_rubric_placement": placement}
        run = empty_catalog.write_run(f"run-{seed}", seed=seed, protocol=protocol)
        empty_catalog.add(f"run-{seed}", run)
    client = create_app(empty_catalog.path).test_client()
    (baseline,) = re.findall('<option value="([^"]*)">hidden-place<', client.get("/arms").text)
    page = client.get("/arms", query_string={"baseline": baseline})
    assert "against hidden-place" in words(page)
    report = client.get(unescape(re.search('href="(/report.html[^"]*)"', page.text)[1]))
    assert "against setup of run-2" in words(report)
    assert "hidden-place" not in report.text


def test_a_recording_without_its_rubrics_says_how_to_get_them(empty_catalog):
    copy_released(empty_catalog)
    client = create_app(empty_catalog.path).test_client()
    id = next(row["id"] for row in empty_catalog.api.list() if row["first_rubric_cycle"])
    assert f"To see its rubrics here, run upgrade {id}" in words(client.get(f"/recordings/{id}"))
    assert "upgrade" not in words(client.get(f"/report.html?id={id}"))


def test_the_csv_download_has_every_row_and_no_formula(five_runs, client):
    five_runs.api.edit("weak", title="=1+1")
    query = (
        "SELECT r.title, n FROM recordings r JOIN predictions ON recording_id = id ORDER BY id DESC"
    )
    rows = list(csv.reader(io.StringIO(client.get("/sql.csv", query_string={"q": query}).text)))
    assert (len(rows), rows[1][0]) == (701, "'=1+1")
    assert "The first 500 rows" in client.get("/sql", query_string={"q": query}).text


def test_an_endless_download_is_refused_before_anything_is_spooled(client, monkeypatch):
    monkeypatch.setattr(sql, "MOST_DOWNLOADED", 2000)
    assert client.get("/sql.csv", query_string={"q": f"{ENDLESS} LIMIT 2000"}).status_code == 200
    monkeypatch.delattr(sql, "TemporaryFile")
    refused = client.get("/sql.csv", query_string={"q": ENDLESS}, follow_redirects=True)
    assert refused.request.path == "/sql"
    assert "holds up to 2,000 rows, and this query gives more" in refused.text


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_a_write_from_elsewhere_is_refused(five_runs, client, headers):
    assert client.post("/recordings/weak/retire", headers=headers).status_code == 403
    assert five_runs.read("weak")["status"] == "draft"


def test_a_read_under_another_host_is_refused(client):
    assert client.get("/", headers={"Host": "localhost.elsewhere.example:8700"}).status_code == 403
    assert client.get("/", headers={"Host": "127.0.0.1:8700"}).status_code == 200
