"""The manual's examples run, in a folder with the sample's files, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import evenpoint_resources
from evenpoint_gui.cli import main

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def examples(language):
    blocks = (
        re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M) for page in PAGES
    )
    return sorted({block for found in blocks for block in found})


COMMANDS = sorted({line for block in examples("sh") for line in block.splitlines() if line.startswith("evenpoint ")})


@pytest.fixture
def beside_the_sample(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(evenpoint_resources.path("sample"), tmp_path / "sample"))


@pytest.mark.parametrize("command", COMMANDS)
def test_commands(command, beside_the_sample, capsys, qapp):
    assert main(shlex.split(command, comments=True)[1:]) == 0
    assert capsys.readouterr().out.strip()


@pytest.mark.parametrize("code", examples("python"), ids=lambda code: code.splitlines()[-1][:30])
def test_python(code, beside_the_sample):
    exec(code, names := {})
    assert names["results"].json["models"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
