"""The JSON routes."""

import pytest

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
