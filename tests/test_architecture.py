"""The direction of imports, and what a warm read may load."""

import ast
import subprocess
import sys

import pytest
from support import CHECKOUT

PACKAGE = CHECKOUT / "cyclotron_catalog"
LAYERS = [
    *("errors", "domain", "store", "index", "curating", "ingest", "analysis", "trials"),
    *("catalog", "demo", "presentation", "web", "cli"),
]
HEAVY = {
    "sqlalchemy",
    "alembic",
    "msgspec",
    "filelock",
    "importlib.metadata",
    "scipy",
    "numpy",
    "flask",
    "matplotlib",
}
ENGINES = {"sklearn", "onnxruntime", "tokenizers", "huggingface_hub"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def modules():
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        if not layer.startswith("__"):
            yield layer, path


def loaded_by(workspace, *args):
    """The modules that a command has loaded by the time it exits."""
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    script += "; from cyclotron_catalog.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, *args, "--catalog", workspace.path],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return set(done.stderr.split())


def test_imports_point_down_the_layers():
    upward = [
        f"{path.relative_to(PACKAGE)} imports {name}"
        for layer, path in modules()
        for name in imports(path)
        for package, target, *_ in [[*name.split("."), ""]]
        if package == PACKAGE.name
        and target in LAYERS
        and LAYERS.index(target) > LAYERS.index(layer)
    ]
    assert upward == []


@pytest.mark.parametrize(
    ("libraries", "homes"),
    [
        ({"click"}, {"cli"}),
        ({"flask", "jinja2", "matplotlib", "waitress", "werkzeug"}, {"web"}),
        ({"sqlalchemy", "alembic"}, {"index", "trials"}),
        (ENGINES, {"trials"}),
    ],
)
def test_each_library_stays_in_its_layer(libraries, homes):
    assert {
        layer
        for layer, path in modules()
        for name in imports(path)
        if name.split(".")[0] in libraries
    } == homes


def test_the_domain_touches_no_file_and_no_database():
    used = {
        name.split(".")[0]
        for layer, path in modules()
        if layer == "domain"
        for name in imports(path)
    }
    assert used.isdisjoint({"os", "pathlib", "shutil", "sqlite3", "subprocess"})


@pytest.mark.parametrize(
    "command", ["list --tag all", "compare strong weak", "sql VALUES(1)", "index-path"]
)
def test_a_warm_read_loads_nothing_heavy(five_runs, command):
    five_runs.api.index_path()
    five_runs.api.publish("weak")  # so that a signature has still to be settled
    loaded = loaded_by(five_runs, *command.split())
    assert "cyclotron_catalog.catalog" in loaded
    assert (
        loaded & (HEAVY | ENGINES | {"cyclotron_catalog.trials", "cyclotron_catalog.web"}) == set()
    )


@pytest.mark.parametrize("command", ["ledger list", "collection list", "show weak", "stats weak"])
def test_other_reads_do_without_sqlalchemy(five_runs, command):
    five_runs.api.index_path()
    assert "sqlalchemy" not in loaded_by(five_runs, *command.split())


def test_a_write_to_a_current_index_does_without_alembic(five_runs):
    five_runs.api.index_path()
    assert loaded_by(five_runs, "publish", "weak") & {"sqlalchemy", "alembic"} == {"sqlalchemy"}


def test_only_trials_and_worker_runs_load_an_engine(five_runs):
    five_runs.api.trials.add_collection(
        five_runs.folder / "runs" / "corpus-140.jsonl", name="backlog"
    )
    assert (
        loaded_by(five_runs, "worker", "preview", "backlog", "--config", "engine=embedding")
        & ENGINES
        == set()
    )
    assert loaded_by(five_runs, "stats", "weak") & {"scipy", "numpy"} == set()
