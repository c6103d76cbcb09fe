"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from efs.cli import main
from tests import ROOT
from tests.recipes import write_recipe_files

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
WALKTHROUGH = ROOT / "docs" / "walkthrough.md"


def code_in(page, language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return pattern.findall(page.read_text(encoding="utf-8"))


def blocks(language):
    return [
        pytest.param(code, id=page.name)
        for page in PAGES
        for code in code_in(page, language)
        if language == "python" or ("sample_data/" in code and page != WALKTHROUGH)
    ]


@pytest.fixture
def in_a_clone(tmp_path, monkeypatch):
    # Windows refuses a link, and Wine lacks the call behind the default way of copying.
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data", copy_function=shutil.copyfile)
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_print_a_result(code, in_a_clone, capsys):
    exec(code, {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("code", blocks("sh"))
def test_commands_on_the_example_data_succeed(code, in_a_clone):
    for line in code.splitlines():
        assert main(shlex.split(line, comments=True)[1:]) == 0, line


@pytest.mark.slow
def test_every_command_of_the_walkthrough_succeeds_in_turn(in_a_clone):
    write_recipe_files(Path())
    for line in "".join(code_in(WALKTHROUGH, "sh")).splitlines():
        assert main(shlex.split(line)[1:]) == 0, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_headings(page):
    for file, anchor in re.findall(r"\]\(([^):#]*)#([^)]+)", page.read_text(encoding="utf-8")):
        text = (page.parent / (file or page.name)).read_text(encoding="utf-8")
        headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_ci_runs_the_readmes_test_command():
    [command] = re.findall(r"^.*bin/pytest$", PAGES[0].read_text(encoding="utf-8"), re.MULTILINE)
    assert command in (ROOT / ".ci" / "run").read_text()
