"""The shape of the code: the direction of imports, what lives where, and what a read may load."""

import ast
import re
import subprocess
import sys
from collections import Counter

import pytest
from support import CHECKOUT, commands

from cyclotron_catalog.cli.wording import flag
from cyclotron_catalog.errors import reworded

PACKAGE = CHECKOUT / "cyclotron_catalog"
LAYERS = [
    *("errors", "domain", "store", "index", "curating", "ingest", "analysis", "trials"),
    *("presentation", "catalog", "demo", "web", "cli"),
]
HEAVY = {
    *("sqlalchemy", "alembic", "msgspec", "filelock", "importlib.metadata"),
    *("scipy", "numpy", "flask", "matplotlib"),
}
ENGINES = {"sklearn", "onnxruntime", "tokenizers", "huggingface_hub"}
SQL = r"\b(SELECT .*FROM|INSERT INTO|DELETE FROM|UPDATE \w+ SET|ORDER BY|PRAGMA|BEGIN IMMEDIATE)\b"


def modules():
    """Each module's layer, its path within the package, and its syntax tree."""
    for path in PACKAGE.rglob("*.py"):
        name = path.relative_to(PACKAGE)
        layer = name.parts[0].removesuffix(".py")
        if not layer.startswith("__"):
            yield layer, name.as_posix(), ast.parse(path.read_text("utf-8"))


def imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def strings(tree):
    """Every string in the code, with an X for each part that is filled in."""
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            parts = [p.value if isinstance(p, ast.Constant) else "X" for p in node.values]
            yield "".join(parts)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def flags():
    """Every flag of every command."""
    return {name for _, command in commands() for option in command.params for name in option.opts}


def loaded_by(workspace, *args):
    """The modules that a command has loaded by the time it exits."""
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    script += "; from cyclotron_catalog.cli import main; main()"
    command = [sys.executable, "-c", script, *args, "--catalog", workspace.path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stderr.split())


def test_imports_point_down_the_layers():
    """But for lazy ones: a result can show itself, and a catalog can write and serve pages."""
    upward = []
    for layer, path, tree in modules():
        above = tuple(f"{PACKAGE.name}.{name}" for name in LAYERS[LAYERS.index(layer) + 1 :])
        upward += [path for name in imports(tree) if name.startswith(above)]
    assert sorted(upward) == ["catalog.py", "catalog.py", "domain/showing.py", "domain/showing.py"]


@pytest.mark.parametrize(
    ("libraries", "home"),
    [
        ({"click"}, "cli"),
        ({"flask", "jinja2", "matplotlib", "waitress", "werkzeug"}, "web"),
        ({"sqlalchemy", "alembic"}, "index"),
        (ENGINES, "trials"),
    ],
)
def test_each_library_stays_in_its_layer(libraries, home):
    users = set()
    for layer, _, tree in modules():
        if any(name.split(".")[0] in libraries for name in imports(tree)):
            users.add(layer)
    assert users == {home}


def test_the_domain_touches_no_file_and_no_database():
    trees = [tree for layer, _, tree in modules() if layer == "domain"]
    used = {name.split(".")[0] for tree in trees for name in imports(tree)}
    assert used.isdisjoint({"os", "pathlib", "shutil", "sqlite3", "subprocess"})


def test_sql_lives_in_the_index():
    """But for the engine's own event log, and the examples that the shells show."""
    holders = set()
    for layer, path, tree in modules():
        if layer != "index" and any(re.search(SQL, text, re.DOTALL) for text in strings(tree)):
            holders.add(path)
    assert holders == {
        *("ingest/runs/log_file.py", "ingest/synthetic/event_log.py"),
        *("cli/querying.py", "cli/demo.py"),
    }


def test_no_flag_is_named_below_the_command_line():
    known = flags()
    texts = [(path.name, path.read_text("utf-8")) for path in PACKAGE.glob("web/templates/*")]
    for layer, path, tree in modules():
        if layer != "cli":
            texts += [(path, text) for text in strings(tree)]
    named = [
        (path, word)
        for path, text in texts
        for word in re.findall(r"--[a-z][a-z-]*", text)
        if word in known
    ]
    assert named == []


def test_each_parameter_that_a_message_names_has_a_flag():
    named = set()
    for layer, _, tree in modules():
        if layer != "errors":
            for text in strings(tree):
                reworded(text, lambda name: named.add(flag(name)) or "")
    assert "--window-size" in named
    assert named - flags() == set()


def test_no_type_name_has_two_meanings():
    names = Counter()
    for _, _, tree in modules():
        for node in tree.body:
            if isinstance(node, ast.ClassDef):
                names[node.name] += 1
            elif isinstance(node, ast.Assign) and "TypeVar" not in ast.dump(node.value):
                names.update(re.findall(r"^_?[A-Z][a-z]\w*$", ast.unparse(node.targets[0])))
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize(
    "command",
    [
        "list --tag all",
        "compare strong weak",
        "replicates --tag all",
        "sql VALUES(1)",
        "index-path",
    ],
)
def test_a_warm_read_loads_nothing_heavy(five_runs, command):
    five_runs.api.index_path()
    five_runs.api.publish("weak")  # so that a signature has still to be settled
    loaded = loaded_by(five_runs, *command.split())
    assert "cyclotron_catalog.catalog" in loaded
    layers = {"cyclotron_catalog.trials", "cyclotron_catalog.web"}
    assert loaded & (HEAVY | ENGINES | layers) == set()


@pytest.mark.parametrize("command", ["ledger list", "collection list", "show weak", "stats weak"])
def test_other_reads_do_without_sqlalchemy(five_runs, command):
    five_runs.api.index_path()
    assert "sqlalchemy" not in loaded_by(five_runs, *command.split())


def test_a_write_to_a_current_index_does_without_alembic(five_runs):
    five_runs.api.index_path()
    assert loaded_by(five_runs, "publish", "weak") & {"sqlalchemy", "alembic"} == {"sqlalchemy"}


def test_only_trials_and_worker_runs_load_an_engine(five_runs):
    corpus = five_runs.folder / "runs" / "corpus-140.jsonl"
    five_runs.api.trials.add_collection(corpus, name="backlog")
    preview = ["worker", "preview", "backlog", "--config", "engine=embedding"]
    assert loaded_by(five_runs, *preview) & ENGINES == set()
    assert loaded_by(five_runs, "stats", "weak") & {"scipy", "numpy"} == set()
