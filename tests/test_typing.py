"""The types of the Python API, as a user's type checker and a user's imports see them."""

import ast
import inspect
import re
import subprocess
import sys
from functools import cached_property
from typing import Unpack, get_args, get_origin, get_type_hints, is_typeddict

import msgspec
import pytest
from support import CHECKOUT

import cyclotron_catalog
from cyclotron_catalog import Catalog, ListedRecording, Trials
from cyclotron_catalog.index import tables

EXPORTED = {name: getattr(cyclotron_catalog, name) for name in cyclotron_catalog.__all__}

SCRIPT = """
from cyclotron_catalog import Catalog, CompareOptions, Comparison, compare, stats
from cyclotron_catalog import Comparisson  # attr-defined

catalog = Catalog("recordings")
catalog.add("run", corpus="c.jsonl", corpus_manifest="m.json", window_size=70)
catalog.add("run", corpus="c.jsonl")  # call-arg
accuracy: float | None = catalog.list(tags=["large"], limit=3)[0]["accuracy"]
print(catalog.list()[0]["acuracy"])  # typeddict-item
catalog.list(tag="large")  # call-arg
catalog.list(limit="3")  # arg-type
catalog.import_predictions("a.csv", gold_column="y", cost=0.5, replace=True)
catalog.import_models("a.csv", threshold="high")  # arg-type
catalog.replicates("a", "b", tags=["sweep"], cycles=(141, None), margin=1)
catalog.replicates(sort=["id"])  # call-arg
catalog.report("a", output="a.html", arms=True, by=["model"])
catalog.report("a", output="a.html", slice="source")  # call-arg
catalog.trials.add_collection("a.csv", name="backlog", labels={"spam": "Unwanted"})
catalog.trials.decisions("backlog", limt=3)  # call-arg
shared: CompareOptions = {"metric": "recall", "gold_column": "y"}
result: Comparison = compare("old.csv", "new.csv", **shared)
compare("old.csv", "new.csv", metrik="recall")  # call-arg
stats("new.csv", target="95%")  # arg-type
headline: int = stats("new.csv", target=0.95).headline  # assignment
"""


def public_functions():
    """Each function of the package, and each method of a `Catalog` and of its `trials`."""
    found = [value for value in EXPORTED.values() if inspect.isfunction(value)]
    for owner in (Catalog, Trials):
        for name, member in vars(owner).items():
            if isinstance(member, cached_property):
                found.append(member.func)
            elif inspect.isfunction(member) and not name.startswith("_"):
                found.append(member)
    return [*found, Catalog.__init__]


def hints(function):
    return get_type_hints(function, localns=EXPORTED | {"builtins": sys.modules["builtins"]})


def classes_in(hint):
    if isinstance(hint, type):
        yield hint
    for part in hint if isinstance(hint, list) else get_args(hint):
        yield from classes_in(part)


def options_of(function):
    """The TypedDict of a function's `**options`, or None if it takes none."""
    if not inspect.getfullargspec(function).varkw:
        return None
    hint = hints(function)["options"]
    assert get_origin(hint) is Unpack, function
    return get_args(hint)[0]


def test_mypy_finds_each_wrong_call_in_a_script_and_no_right_one(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(SCRIPT)
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", script]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    found = re.findall(r"script\.py:(\d+): error: .*\[([a-z-]+)\]$", done.stdout, re.MULTILINE)
    lines = enumerate(SCRIPT.splitlines(), 1)
    expected = [(str(number), line.split("# ")[1]) for number, line in lines if "# " in line]
    assert found == expected, done.stdout + done.stderr


def test_each_type_in_a_public_signature_is_exported():
    used = set()
    for function in public_functions():
        used.update(classes_in(list(hints(function).values())))
    own = {kind for kind in used if kind.__module__.startswith("cyclotron_catalog.")}
    assert {EXPORTED["QueueHead"], EXPORTED["ListOptions"]} <= own
    assert [kind for kind in own if EXPORTED.get(kind.__name__) is not kind] == []


@pytest.mark.parametrize(
    "function",
    list(filter(options_of, public_functions())),
    ids=lambda function: function.__qualname__,
)
def test_a_misspelt_keyword_is_refused_before_anything_is_done(function, tmp_path):
    catalog = Catalog(tmp_path / "recordings")
    owners = {"Catalog": catalog, "Trials": catalog.trials}
    arguments = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if name == "self":
            arguments[name] = owners[function.__qualname__.split(".")[0]]
        elif parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            arguments[name] = tmp_path / "a.html"
    option = max(options_of(function).__annotations__, key=len)
    with pytest.raises(TypeError, match=f"argument '{option}x'; did you mean {option}"):
        function(**arguments, **{f"{option}x": None})
    assert list(tmp_path.iterdir()) == []


def test_a_listed_recording_has_the_keys_and_the_types_that_it_declares(five_runs):
    declared = get_type_hints(ListedRecording)
    for row in five_runs.api.list():
        assert list(row) == list(declared)
        assert msgspec.convert(row, ListedRecording) == row
    for column in tables.recordings.columns:
        if column.nullable and column.name in declared:
            assert declared[column.name] == column.type.python_type | None


def test_a_missing_keyword_is_named(tmp_path):
    catalog = Catalog(tmp_path)
    with pytest.raises(TypeError, match=r"required .* 'corpus_manifest'"):
        catalog.add("run", corpus="corpus.jsonl")
    with pytest.raises(TypeError, match=r"required .* 'name'"):
        catalog.trials.add_collection("stories.csv")


def test_the_code_asks_only_for_options_that_are_declared():
    """mypy lets a TypedDict's `get` take any key, so a misspelt one would always be absent."""
    declared = set()
    for kind in filter(is_typeddict, EXPORTED.values()):
        if kind.__name__.endswith("Options"):
            declared.update(kind.__annotations__)
    asked = set()
    for path in (CHECKOUT / "cyclotron_catalog").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("options.get"):
                asked.update(key.value for key in node.args[:1] if isinstance(key, ast.Constant))
    assert "window_size" in asked
    assert asked - declared == set()
