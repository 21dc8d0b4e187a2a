"""The manual's examples run, in a folder with the sample's files, and its links lead somewhere."""

import json
import re
import shlex
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import evenpoint
import evenpoint_resources
from evenpoint.base.i18n import set_language
from evenpoint_gui.launch import main

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def examples(language):
    blocks = (
        re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M) for page in PAGES
    )
    return sorted({block for found in blocks for block in found})


SESSIONS = [re.findall(r"(?m)^evenpoint (.*)", block) for block in examples("sh")]
OURS = [code for code in examples("python") if "evenpoint" in code]


@pytest.fixture
def beside_the_sample(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(evenpoint_resources.path("sample"), tmp_path / "sample"))


@pytest.mark.parametrize("commands", [each for each in SESSIONS if each], ids=lambda commands: commands[0])
def test_commands(commands, beside_the_sample, capsys, qapp):
    for command in commands:
        assert main(shlex.split(command, comments=True)) == 0
        assert capsys.readouterr().out.strip()
    set_language("en")


@pytest.mark.parametrize("code", OURS, ids=lambda code: code.splitlines()[-1][:30])
def test_python(code, beside_the_sample):
    exec(code, names := {})
    assert names["results"].json["models"]


@pytest.mark.parametrize("code", [code for code in examples("python") if code not in OURS], ids=lambda code: code[:20])
def test_what_the_snippets_for_other_tools_write_is_read(code, beside_the_sample):
    """The tools are stood in for by objects that answer in their form, with the sample's own scores."""
    scores = (
        pd.read_csv("naive-bayes.csv").filter(like="score_").rename(columns=lambda name: name.removeprefix("score_"))
    )
    texts, rows, before = pd.read_csv("corpus.csv")["text"], scores.to_dict("records"), set(Path().iterdir())
    tools = {
        "classifier": lambda texts, top_k: [[{"label": key, "score": row[key]} for key in row] for row in rows],
        "nlp": SimpleNamespace(
            pipe=lambda texts: [SimpleNamespace(text=text, cats=row) for text, row in zip(texts, rows, strict=True)]
        ),
        "model": SimpleNamespace(predict_proba=lambda features: scores.to_numpy(), classes_=scores.columns),
    }
    exec(code, {"json": json, "np": np, "texts": texts, "features": None, **tools})
    (written,) = set(Path().iterdir()) - before
    read = evenpoint.evaluate(written, "naive-bayes.csv", corpus="corpus.csv", classes=list(scores.columns))
    assert read.classes(written.stem).equals(read.classes("naive-bayes"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
