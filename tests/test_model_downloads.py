"""A hub model's download, against a stand-in for the hub on this machine."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from trial_support import NAME, add_titles, encoder_files

CONFIG = "engine=embedding,model=example/encoder"
TOPICS = {"sport": "sports, matches and athletes", "food": "cooking, meals and recipes"}


class HubHandler(BaseHTTPRequestHandler):
    """Serves `server.files` at `server.revision`, and answers `server.refusal` for the rest."""

    def do_HEAD(self):
        self.server.keys_seen.append(self.headers["Authorization"])
        data = self.server.files.get(self.path.split("/", 5)[-1])
        self.send_response(self.server.refusal if data is None else 200)
        self.send_header("Content-Length", len(data or b""))
        if data is not None:
            self.send_header("X-Repo-Commit", self.server.revision)
            self.send_header("ETag", f'"{hashlib.sha256(data).hexdigest()}"')
        self.end_headers()
        return data

    def do_GET(self):
        self.wfile.write(self.do_HEAD() or b"")

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def real_files():
    return {name: path.read_bytes() for name, path in encoder_files().items()}


@pytest.fixture
def hub(empty_catalog, monkeypatch):
    """The stand-in, which every process that the test starts takes for the hub."""
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.files = {}
        server.revision = "a" * 40
        server.refusal = 404
        server.keys_seen = []
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(empty_catalog.folder / "home"))
        monkeypatch.setenv("HF_HUB_CACHE", str(empty_catalog.folder / "cache"))
        monkeypatch.setenv("HF_TOKEN", "not-a-real-token")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        add_titles(empty_catalog, ("The cup final", ""), ("Lemon cake", ""), labels=TOPICS)
        empty_catalog.ok("worker", "settings", NAME, "--config", CONFIG)
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("command", "refusal", "files"),
    [("trial", 404, {}), ("worker", 401, {}), ("worker", 404, {"tokenizer.json": b"{}"})],
)
def test_a_failed_download_fails_the_run_names_the_model_and_frees_the_slot(
    empty_catalog, hub, command, refusal, files
):
    hub.refusal = refusal
    hub.files = files
    done = empty_catalog.run(command, "run", NAME)
    assert done.returncode == 1
    assert "cannot download the model example/encoder" in done.stderr
    (run,) = empty_catalog.api.trials.ledger()
    assert (run.status, run.done) == ("failed", 0)
    assert "model=FOLDER" in run.error
    assert set(hub.keys_seen) == {None}
    assert empty_catalog.api.trials.run_worker(NAME, queue=True).status == "queued"


def test_a_new_revision_makes_the_stories_pending(empty_catalog, real_files, hub):
    def decided():
        return empty_catalog.json("worker", "run", NAME)["result"]["decided"]

    hub.files = real_files
    assert (decided(), decided()) == (2, 0)
    requests = len(hub.keys_seen)
    assert empty_catalog.json("worker", "preview", NAME)["pending"] == 0
    assert len(hub.keys_seen) == requests
    hub.revision = "b" * 40
    assert (decided(), decided()) == (2, 0)


def test_a_hub_that_has_gone_leaves_the_last_download_in_use(empty_catalog, real_files, hub):
    hub.files = real_files
    empty_catalog.ok("trial", "run", NAME)
    hub.shutdown()
    hub.server_close()
    assert empty_catalog.json("worker", "run", NAME)["result"]["decided"] == 2
