import csv
import html
import io
import re

import pytest

from cyclotron_catalog.web import recordings
from cyclotron_catalog.web.server import create_app

WORKER = "/api/v1/system/workers/decide"
REPLAY = {"engine": "replay", "recording": "strong"}


@pytest.fixture
def client(five_runs):
    return create_app(five_runs.path).test_client()


@pytest.fixture
def backlog(five_runs):
    rows = "".join(f"story-{n:05},A title,{'publish' if n < 20 else ''}\n" for n in range(1, 101))
    file = five_runs.write("backlog.csv", f"id,title,decision\n{rows}")
    five_runs.api.trials.add_collection(file, name="backlog", decision_column="decision")
    return {"collection": "backlog"}


def listed(response):
    return re.findall(r'name="id" value="([^"]+)"', response.text)


def link(response, rel):
    return html.unescape(re.search(rf'rel="{rel}" href="([^"]+)"', response.text)[1])


def test_pages_of_the_list_keep_its_filter_and_order(five_runs, client, monkeypatch):
    monkeypatch.setattr(recordings, "PAGE_SIZE", 2)
    first = client.get("/?tag=all&sort=id:desc")
    second = client.get(link(first, "next"))
    assert (listed(first), listed(second)) == (["weak", "strong"], ["middling"])
    assert 'rel="next"' not in second.text
    assert listed(client.get(link(second, "prev"))) == listed(first)


def test_a_broken_recording_is_named_and_the_rest_are_listed(five_runs, client):
    (five_runs.path / "weak" / "recording.json").write_text("{")
    page = client.get("/")
    assert len(listed(page)) == 4
    assert "weak/recording.json is not valid JSON" in page.text


@pytest.mark.parametrize(
    ("url", "status", "said"),
    [
        ("/?search=nothing-like-it", 200, "Clear the filters"),
        ("/?sort=cots", 422, "did you mean cost"),
        ("/?since=yesterday", 422, "not a date"),
        ("/recordings/storng", 404, "did you mean strong"),
        ("/recordings/strong?cycles=1:999", 422, "1:140"),
        ("/compare?id=strong", 422, "Tick two or more"),
        ("/compare?id=strong&id=half-weak", 409, "review_policy"),
        ("/compare?id=strong&id=half-weak&vary=review_policy", 200, "140 stories scored"),
        ("/charts/none.svg?id=strong", 404, "not found"),
        ("/sql?q=DELETE FROM tags", 422, "read-only"),
        ("/sql.csv?q=ATTACH 'x' AS x", 422, "read-only"),
        (
            "/sql.csv?q=SELECT json(iif(p.n < 100, 1, 'bad')) FROM predictions p CROSS JOIN predictions",
            422,
            "JSON",
        ),
        ("/workers", 200, "collection add"),
        ("/workers/nothing", 404, "no collection"),
        ("/runs/nothing", 404, "no run"),
    ],
)
def test_a_page_says_what_is_wrong_or_what_to_do_next(client, url, status, said):
    response = client.get(url)
    assert (response.status_code, said in response.text) == (status, True)


def test_status_changes_and_their_refusals(five_runs, client):
    for action, state in [
        ("feature", ("published", True)),
        ("unfeature", ("published", False)),
        ("retire", ("retired", False)),
    ]:
        assert client.post(f"/recordings/weak/{action}").status_code == 303
        assert (five_runs.read("weak")["status"], five_runs.read("weak")["featured"]) == state
    refused = client.post("/recordings/weak/publish")
    assert (refused.status_code, "it is retired" in refused.text) == (409, True)


def test_the_csv_download_has_every_row_and_no_formula(five_runs, client):
    five_runs.api.edit("weak", title="=1+1")
    query = (
        "SELECT r.title, n FROM recordings r JOIN predictions ON recording_id = id ORDER BY id DESC"
    )
    rows = list(csv.reader(io.StringIO(client.get("/sql.csv", query_string={"q": query}).text)))
    assert (len(rows), rows[1][0]) == (701, "'=1+1")
    assert "The first 500 rows" in client.get("/sql", query_string={"q": query}).text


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


def test_without_verdicts_the_card_says_so(five_runs, client):
    five_runs.api.trials.add_collection(five_runs.write("new.csv", "id,title\n1,One\n"), name="new")
    page = client.get("/workers/new").text
    assert "There are no verdicts yet" in page
    assert "<dt>Verdicts</dt><dd>none</dd>" in page


def test_the_routes_take_a_trial_through_to_the_production_run(five_runs, client, backlog):
    started = client.post(
        f"{WORKER}/trial", json=backlog | {"configurations": [REPLAY | {"floor": 0.7}]}
    )
    assert (started.status_code, started.json["trigger"], started.json["trial"]) == (
        202,
        "api",
        True,
    )
    taken = client.post(f"{WORKER}/trial", json=backlog | {"configurations": [REPLAY]})
    assert (taken.status_code, started.json["id"] in taken.json["error"]) == (409, True)

    five_runs.api.trials.run_next()
    settings = client.get(started.location).json["result"]["configurations"][0]["settings"]
    assert (
        client.post(f"{WORKER}/queue/preview", json=backlog | {"settings": settings}).json["saved"]
        is False
    )
    saved = client.put(f"{WORKER}/settings", json=backlog | {"settings": settings}).json
    assert (saved["settings"], saved["pending"]) == (settings, 81)

    queued = client.post(f"{WORKER}/run", json=backlog)
    assert client.post(f"{queued.location}/cancel").json["status"] == "cancelled"
    assert client.post(f"{queued.location}/cancel").status_code == 409
    client.post(f"{WORKER}/run", json=backlog)
    five_runs.api.trials.run_next()
    assert client.post(f"{WORKER}/queue/preview", json=backlog).json["pending"] == 0
    assert [run["status"] for run in client.get("/api/v1/system/runs").json] == [
        "succeeded",
        "cancelled",
        "succeeded",
    ]


@pytest.mark.parametrize(
    ("url", "body"),
    [
        (f"{WORKER}/trial", b"{"),
        (f"{WORKER}/trial", b"[]"),
        (f"{WORKER}/trial", b'{"collection": "nothing"}'),
        (f"{WORKER}/trial", b'{"collection": "backlog", "sampel": 3}'),
        (f"{WORKER}/trial", b'{"collection": "backlog", "configurations": [{"floor": 7}]}'),
        (
            f"{WORKER}/trial",
            b'{"collection": "backlog", "configurations": [{"columns": {"a": [1]}}]}',
        ),
        (
            f"{WORKER}/queue/preview",
            b'{"collection": "backlog", "settings": {"columns": ["decision"]}}',
        ),
        ("/api/v1/system/workers/other/trial", b'{"collection": "backlog"}'),
    ],
)
def test_bad_input_is_422_and_queues_nothing(five_runs, client, backlog, url, body):
    response = client.post(url, data=body)
    assert (response.status_code, bool(response.json["error"])) == (422, True)
    assert five_runs.api.trials.ledger() == []
