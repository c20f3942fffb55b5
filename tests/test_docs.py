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


def examples(page, language):
    pattern = rf"^```(?:{language})\n(.*?)^```"
    return re.findall(pattern, page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def pages_with(language):
    return [page for page in PAGES if examples(page, language)]


@pytest.fixture(scope="module")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    subprocess.run([*COMMAND, "demo", "demo"], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def run_on_demo(demo_folder, tmp_path):
    """Run a program beside a fresh copy of the demo, and give what it printed."""
    shutil.copytree(demo_folder, tmp_path, dirs_exist_ok=True)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "CYCLOTRON_RECORDINGS_CATALOG": "demo"}

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{command[-1]}\n{done.stderr}"
        assert "Traceback" not in done.stderr
        return done.stdout

    return run


@pytest.mark.parametrize("page", pages_with("sh|python"), ids=lambda page: page.name)
def test_the_examples_of_a_page_run(page, run_on_demo):
    """A page's Python blocks share their names, so they run as one, after its shell blocks."""
    run_on_demo("bash", "-e", "-c", "\n".join(examples(page, "sh")))
    run_on_demo(sys.executable, "-c", "\n".join(examples(page, "python")))


@pytest.mark.parametrize("page", pages_with("console"), ids=lambda page: page.name)
def test_the_output_that_a_page_shows_is_true(page, run_on_demo):
    """A line of three dots stands for any lines that are left out."""
    session = "".join(examples(page, "console"))
    steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE)
    assert steps
    for command, shown in steps:
        printed = run_on_demo("bash", "-e", "-c", command)
        pattern = r"(?:.*\n)*?".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", shown)))
        assert re.fullmatch(pattern, printed), f"$ {command}\n{printed}"


@pytest.mark.parametrize(
    ("name", "command"), list(commands()), ids=lambda value: value if type(value) is str else ""
)
def test_every_command_has_help_an_example_and_a_place_in_the_manual(name, command):
    assert command.help
    assert command.epilog.startswith(f"\b\nExample:\n  cyclotron-catalog {name}")
    assert all(option.help for option in command.params if isinstance(option, click.Option))
    assert any(f"cyclotron-catalog {name}" in page.read_text("utf-8") for page in PAGES)


def test_each_link_to_a_section_names_one_of_its_page():
    missing = []
    for page in [*PAGES, CHECKOUT / "CHANGELOG.md"]:
        for path, anchor in re.findall(r"\]\(([\w./-]*)#([^)]+)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            headings = re.findall(r"(?m)^#+ (.+)", target.read_text("utf-8"))
            anchors = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
            if anchor not in anchors:
                missing.append((page.name, path, anchor))
    assert missing == []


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
