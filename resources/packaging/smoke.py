"""Try a built program as a user without Python would: every input format, every export, and a real window.

    python resources/packaging/smoke.py [DIST]

It runs from a path with Chinese and a space in it, with an empty environment. On Linux it needs what
.ci/system-packages installs.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import openpyxl
import pypdfium2

from smoke_inputs import ACCURACY, write_inputs
from smoke_window import PICKED, double_click, look_at_window, use_window

FIXTURES = Path(__file__).resolve().parents[2] / "tests" / "core" / "fixtures"
MOST_MEGABYTES = 140
SHIPPED = ("wqy-microhei.ttc", "building.md", "zh.po", "qtbase_zh_CN.qm", "*qsvgicon*", "THIRD-PARTY-LICENCES.txt")
# Windows itself cannot do without these.
ENVIRONMENT = {name: os.environ[name] for name in ("SYSTEMROOT", "TEMP") if sys.platform == "win32"}


@dataclass
class Program:
    command: Path
    folder: Path

    def __call__(self, *arguments: str, status: int = 0) -> str:
        done = subprocess.run(
            [self.command, *arguments],
            cwd=self.folder,
            env=ENVIRONMENT,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        assert done.returncode == status, f"{arguments} ended with {done.returncode}: {done.stderr}"
        return done.stderr if status else done.stdout

    def json(self, *arguments: str) -> Any:
        return json.loads(self(*arguments, "--json"))


def check_formats(run: Program) -> None:
    def check(arguments: list[str]) -> None:
        [model] = run.json("report", *arguments)["models"]
        assert abs(model["accuracy"] - ACCURACY) < 1e-12, f"{arguments} gave an accuracy of {model['accuracy']}"
        print("read", *arguments)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(check, write_inputs(run.folder)))
    assert "没有.csv" in run("report", "没有.csv", status=2)


def check_exports(run: Program, name: str, *arguments: str) -> None:
    run(*arguments, "--out", f"{name}.pdf", "--out", f"{name}.xlsx", "--out", name, "--title", "评测报告")
    with closing(pypdfium2.PdfDocument(run.folder / f"{name}.pdf")) as pdf:
        assert "评测报告" in pdf[0].get_textpage().get_text_range(), f"{name}.pdf lacks its Chinese title"
    assert any(sheet.max_row > 1 for sheet in openpyxl.load_workbook(run.folder / f"{name}.xlsx"))
    assert any(file.stat().st_size for file in (run.folder / name).glob("*.csv"))
    print("exported", *arguments)


def check_what_loads_late(run: Program) -> None:
    """Each of these needs a library or a module that a plain report does not."""
    accuracy = {model["name"]: model["accuracy"] for model in run.json("report", "--sample", "--built-in")["models"]}
    assert accuracy["built-in"] > 0.6, accuracy
    run("clean", "--sample", "--make-splits", "8,1,1", "--out", "split.csv")
    assert run.json("report", "--corpus", "split.csv")["corpus"]["splits"].keys() == {"train", "dev", "test"}
    assert run.json("suspects", "--corpus", "split.csv")["suspects"], "no suspects without predictions"
    for name in ("table.xlsx", "table.parquet", "table.jsonl", "gbk.csv"):
        run("clean", "--corpus", name, "--rename", "教育=财经", "--out", f"clean-{name}")
        assert run.json("report", "--corpus", f"clean-{name}")["corpus"]["counts"] == {"体育": 3, "财经": 3}
    run("deal", "--sample", "--people", "甲,乙", "--folder", "dealt")
    assert len(list((run.folder / "dealt").glob("*.xlsx"))) == 2
    for name in ("paper.tex", "paper.md"):
        run("report", "表.csv", "--out", name)
        assert f"{ACCURACY:.3f}" in (run.folder / name).read_text(encoding="utf-8")
    shutil.copytree(FIXTURES, run.folder / "saved")
    edited = {"money": 2, "sport": 1}
    for version, counts in {1: {"finance": 1, "sport": 2, "weather": 1}, 2: edited, 3: edited}.items():
        assert run.json("report", f"saved/version-{version}.evenpoint")["corpus"]["counts"] == counts
    print("trained, cleaned, dealt, wrote a paper's table and read saved work")


def check_single_file(built: Path, folder: Path, saved_work: Path) -> None:
    megabytes = built.stat().st_size / 1e6
    assert megabytes <= MOST_MEGABYTES, f"{built.name} has {megabytes:.0f} MB"
    single = Path(shutil.copy(built, folder))
    check_exports(Program(single, folder), "单个文件", "report", "table.parquet", "table.xlsx")
    assert len(Program(single, folder).json("report", saved_work.name)["models"]) == 3
    look_at_window(single, ENVIRONMENT, folder)
    print(f"{built.name} has {megabytes:.0f} MB")


def check(dist: Path, folder: Path) -> None:
    built, windowed, console = {
        "win32": ("evenpoint", "Evenpoint.exe", "evenpoint-cli.exe"),
        "darwin": ("Evenpoint.app", "Contents/MacOS/evenpoint", "Contents/MacOS/evenpoint"),
        "linux": ("evenpoint", "evenpoint", "evenpoint"),
    }[sys.platform]
    copy = shutil.copytree(dist / built, folder / built, symlinks=True)
    lacking = [name for name in SHIPPED if not any(copy.rglob(name))]
    assert not lacking, f"the bundle lacks {lacking}"
    notices = next(copy.rglob("THIRD-PARTY-LICENCES.txt")).read_text(encoding="utf-8")
    assert "HarfBuzz-NG" in notices, "the notices lack the third-party code in Qt"
    run = Program(copy / console, folder)
    check_formats(run)
    check_what_loads_late(run)
    check_exports(run, "报告", "report", "--sample", "--lang", "zh")
    check_exports(run, "suspects", "suspects", "--sample")
    check_exports(run, "agreement", "agreement", "annotators.csv")
    if sys.platform == "linux":
        saved_work = use_window(copy / windowed, folder)
        assert PICKED in (folder / "changes.csv").read_text(encoding="utf-8"), "pinyin picked no class"
        double_click(saved_work)
        shutil.rmtree(copy)  # work on the sample must outlive the copy that it was begun with
        [single] = dist.glob("evenpoint-linux-*")
        check_single_file(single, folder, saved_work)
    else:
        look_at_window(copy / windowed, ENVIRONMENT, folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="平衡点 smoke ") as scratch:
        check(Path(sys.argv[1] if sys.argv[1:] else "dist"), Path(scratch))
    print("The built program works.")
