"""The manual's examples run, and it covers every command."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest
from support import CHECKOUT, COMMAND, commands

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(
        r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL
    )


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    subprocess.run([*COMMAND, "demo", "demo"], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page)], ids=lambda page: page.name
)
def test_the_examples_of_a_page_run(page, demo, tmp_path):
    """The Python blocks of a page share their names, so they run as one script, after its shell blocks."""
    shutil.copytree(demo, tmp_path, dirs_exist_ok=True)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "CYCLOTRON_RECORDINGS_CATALOG": "demo"}
    for language, interpreter in {
        "sh": ["bash", "-e", "-c"],
        "python": [sys.executable, "-c"],
    }.items():
        script = "\n".join(code for kind, code in examples(page) if kind == language)
        done = subprocess.run(
            [*interpreter, script], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("name", "command"), list(commands()), ids=lambda value: value if type(value) is str else ""
)
def test_every_command_has_help_an_example_and_a_place_in_the_manual(name, command):
    assert command.help
    assert command.epilog.startswith(f"\b\nExample:\n  cyclotron-catalog {name}")
    assert all(option.help for option in command.params if isinstance(option, click.Option))
    assert any(f"cyclotron-catalog {name}" in page.read_text("utf-8") for page in PAGES)


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    linked = {
        (page, (page.parent / target).resolve())
        for page in [*PAGES, CHECKOUT / "CHANGELOG.md"]
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    }
    assert [link for link in linked if not link[1].exists()] == []
    assert {target for page, target in linked if page == PAGES[0]} >= {
        page.resolve() for page in PAGES[1:]
    }
