import dataclasses
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

import evenpoint_resources
from desk_data import corpus_of
from evenpoint.base.errors import Refusal
from evenpoint.base.serialising import from_json, to_json
from evenpoint.data.inputs import InputFile, Inputs, Reading
from evenpoint.data.sample import sample_inputs
from evenpoint.data.settings import Settings
from evenpoint.project import file as project_file
from evenpoint.project.file import ProjectFile, peek
from evenpoint.project.reopen import reopen
from evenpoint.project.setup import Setup, stored_path
from evenpoint.project.work import Work, drafts_in, left_over
from evenpoint.readers.io.hashing import sha256
from evenpoint_gui.launch import main

CORPUS = corpus_of("aabb", ["一", "二", "三", "四"], "wxyz")


def start(folder, project=None):
    work = Work(folder / "drafts", project)
    if not project:
        (folder / "data").mkdir(exist_ok=True)
        for name in ("语料.csv", "svm.csv"):
            (folder / "data" / name).write_text(name, encoding="utf-8")
        corpus = InputFile(folder / "data" / "语料.csv", Reading(encoding="gbk", classes=("a", "b")))
        inputs = Inputs(corpus, (InputFile(folder / "data" / "svm.csv"),), join="row", mapping=(("x", "a"),))
        work.update(Setup(inputs, Settings(beta=2, thresholds=(("svm", "a", 0.25),))).hashed())
    work.corrections["corpus"] = work.matched("corpus", CORPUS)
    return work


def decide(work, row, label, note=""):
    work.record("corpus", [row], [work.corrections["corpus"].draft(row, [label], "标注员", "suspects", note)])


@pytest.fixture
def saved(tmp_path):
    with closing(start(tmp_path)) as work:
        decide(work, 0, "b", "=备注")
        work.save_as(tmp_path / "工作 #1.evenpoint")
    return work.saved_as


def test_everything_comes_back(tmp_path):
    with closing(start(tmp_path)) as work:
        decide(work, 0, "b", "why")
        decide(work, 1, "b")
        work.undo("corpus")
        work.save_as(tmp_path / "w.evenpoint")
        decide(work, 2, "b")
    project = peek(tmp_path / "w.evenpoint")
    assert (project.setup, project.decisions) == (work.setup, work.decisions)
    assert [(d.document.id, d.action, d.note) for d in project.decisions] == [
        ("w", "relabel", "why"),
        ("y", "keep", ""),
    ]
    assert not drafts_in(tmp_path / "drafts")


def test_a_version_1_file_opens(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "fixtures", tmp_path / "copy")
    work = reopen(folder / "version-1.evenpoint")
    assert work.setup.settings == Settings(beta=2, exclude=("finance",))
    assert work.setup.inputs.corpus == InputFile(folder / "version-1.csv", Reading(gold="label"))
    history = [(row, decision.action, decision.note) for row, decision in work.corrections.history]
    assert history == [(1, "relabel", "体育新闻"), (0, "keep", ""), (3, "skip", "")]
    assert [work.evaluation.classes[code] for code in work.evaluation.gold.single] == [
        "weather",
        "sport",
        "finance",
        "sport",
    ]


def test_the_report_of_saved_work_holds_its_review(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "fixtures", tmp_path / "copy")
    assert main(["report", str(folder / "version-1.evenpoint"), "--out", str(tmp_path / "tables")]) == 0
    assert "体育新闻" in (tmp_path / "tables" / "review-changes.csv").read_text(encoding="utf-8-sig")


def test_work_that_was_never_saved_is_left_over_unless_a_window_has_it(tmp_path):
    with closing(start(tmp_path)) as work:
        decide(work, 0, "b")
        assert not left_over(drafts_in(work.drafts))
    assert [found.decisions for found in left_over(drafts_in(work.drafts))] == [1]


def test_the_whole_folder_may_move(saved, tmp_path_factory):
    moved = shutil.copytree(saved.parent, tmp_path_factory.mktemp("elsewhere") / "copy")
    assert peek(moved / saved.name).setup.paths == [moved / "data" / "语料.csv", moved / "data" / "svm.csv"]


def test_locating_one_moved_source_finds_its_neighbours_and_a_change_is_noticed(saved):
    new = (saved.parent / "data").rename(saved.parent / "new")
    (new / "svm.csv").write_text("other", encoding="utf-8")
    setup = peek(saved).setup
    found = setup.relocated(setup.missing()[0], new / "语料.csv")
    assert not found.missing()
    assert found.hashed().changed_since(found) == [new / "svm.csv"]


def test_the_sample_is_found_wherever_the_program_lies(tmp_path, monkeypatch):
    ProjectFile.create(tmp_path / "w.evenpoint", Setup(sample_inputs())).close()
    monkeypatch.setattr(evenpoint_resources, "path", (tmp_path / "unpacked").joinpath)
    assert peek(tmp_path / "w.evenpoint").setup.inputs == sample_inputs()


def test_a_source_on_another_drive_keeps_its_whole_path(tmp_path, monkeypatch):
    def no_way(*_paths):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    monkeypatch.setattr(os.path, "relpath", no_way)
    assert Path(stored_path(tmp_path / "a.csv", tmp_path)) == tmp_path / "a.csv"


def test_a_folders_hash_follows_names_and_bytes_but_not_clutter(tmp_path):
    (tmp_path / "a").write_bytes(b"abc")
    assert sha256(tmp_path / "a").startswith("ba7816bf8f01cfea")  # the example in FIPS 180
    first = sha256(tmp_path)
    (tmp_path / "Thumbs.db").write_bytes(b"x")
    assert sha256(tmp_path) == first
    (tmp_path / "a").rename(tmp_path / "b")
    assert sha256(tmp_path) != first


def test_fields_may_come_and_go_but_must_fit():
    assert from_json(Settings, '{"beta": 2, "later": 1}') == Settings(beta=2)
    for kind in (Settings, Reading, Inputs):
        assert from_json(kind, to_json(kind())) == kind()
    with pytest.raises(ValueError, match="two"):
        from_json(Settings, '{"beta": "two"}')


def edit(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute(statement)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes(b"id,label\n" * 50), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: edit(path, "UPDATE decisions SET labels_after = '{'"), "damaged"),
        (lambda path: edit(path, "DROP TABLE sources"), "damaged"),
        (lambda path: edit(path, "PRAGMA user_version = 2"), "newer version"),
    ],
)
def test_an_unusable_file_is_refused_and_left_alone(saved, spoil, message):
    spoil(saved)
    before = saved.read_bytes()
    with pytest.raises(Refusal, match=message):
        ProjectFile(saved)
    assert saved.read_bytes() == before


def test_a_garbled_file_is_read_or_refused(saved):
    whole, chance, refused = saved.read_bytes(), random.Random(0), 0
    used = [at for at, byte in enumerate(whole) if byte]
    for _attempt in range(200):
        garbled = bytearray(whole)
        garbled[chance.choice(used)] = chance.randrange(256)
        saved.write_bytes(garbled)
        try:
            peek(saved)
        except Refusal:
            refused += 1
    assert 20 < refused < 200


def test_a_second_window_can_neither_open_nor_replace_the_file(saved):
    with closing(start(saved.parent, ProjectFile(saved))) as work:
        for attempt in (ProjectFile, start(saved.parent).save_as):
            with pytest.raises(Refusal, match="another window"):
                attempt(saved)
        decide(work, 1, "b")
    assert len(peek(saved).decisions) == 2


def test_a_full_disk_refuses_the_decision_and_the_work_goes_on_elsewhere(saved):
    with closing(start(saved.parent, ProjectFile(saved))) as work:
        work.project._database.execute("PRAGMA max_page_count = 1")
        with pytest.raises(Refusal, match="disk is full"):
            decide(work, 1, "b", "long " * 5000)
        assert list(work.corrections["corpus"].changed) == [0]
        work.save_as(saved.with_name("other.evenpoint"))
        decide(work, 1, "b")
    assert [len(peek(path).decisions) for path in (saved, work.saved_as)] == [1, 2]


def test_work_from_a_read_only_file_goes_on_in_a_draft(saved, monkeypatch):
    def connect(path):  # file modes do not bind an administrator, so SQLite is told instead
        return sqlite3.connect(
            f"{path.as_uri()}?mode={'ro' if path == saved else 'rw'}", uri=True, isolation_level=None
        )

    monkeypatch.setattr(project_file, "_connect", connect)
    before = saved.read_bytes()
    with closing(start(saved.parent, ProjectFile(saved))) as work:
        assert work.project.read_only
        work.update(dataclasses.replace(work.setup, settings=Settings()))
        decide(work, 1, "b")
    assert saved.read_bytes() == before
    assert [found.decisions for found in left_over(drafts_in(work.drafts))] == [2]


@pytest.mark.parametrize("target", ["data/svm.csv", "nowhere/w.evenpoint"])
def test_a_failed_save_loses_nothing(tmp_path, target):
    with closing(start(tmp_path)) as work:
        decide(work, 0, "b")
        with pytest.raises(Refusal):
            work.save_as(tmp_path / target)
        decide(work, 1, "b")
    assert (tmp_path / "data" / "svm.csv").read_text(encoding="utf-8") == "svm.csv"
    assert [found.decisions for found in left_over(drafts_in(work.drafts))] == [2]


# Says each note once its decision is recorded. It waits for a word, so that the next can start up meanwhile.
REVIEWER = """
import itertools, sys
from pathlib import Path
from evenpoint.data.corpus import Corpus
from evenpoint.data.labels import Labels
from evenpoint.project.file import ProjectFile
from evenpoint.project.work import Work, drafts_in

folder, life = Path(sys.argv[1]), input()
existing = drafts_in(folder)
work = Work(folder, ProjectFile(existing[0]) if existing else None)
work.corrections["corpus"] = work.matched("corpus", Corpus("c", ("a", "b"), Labels.from_codes([0] * 100)))
print("ready", flush=True)
for turn in itertools.count():
    note = f"{life}-{turn}"
    work.record("corpus", [turn % 100], [work.corrections["corpus"].draft(turn % 100, "b", "me", "suspects", note)])
    print(note, flush=True)
"""


def test_no_acknowledged_decision_is_lost_when_the_process_is_killed(tmp_path):
    def spawn():
        command = [sys.executable, "-c", REVIEWER, tmp_path]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    chance, acknowledged, upcoming = random.Random(0), set(), spawn()
    try:
        for life in range(50):
            with upcoming as reviewer:
                upcoming = spawn()
                try:
                    print(life, file=reviewer.stdin, flush=True)
                    assert reviewer.stdout.readline() == "ready\n"
                    time.sleep(chance.uniform(0, 0.03))
                finally:
                    reviewer.kill()
                acknowledged |= {line.strip() for line in reviewer.stdout if line.endswith("\n")}
            # Reading a copy leaves the recovery to the next reviewer too, which may be killed in turn.
            copy = shutil.copytree(tmp_path, tmp_path.with_name(f"{tmp_path.name}-{life}"))
            assert acknowledged <= {decision.note for path in drafts_in(copy) for decision in peek(path).decisions}
    finally:
        with upcoming:
            upcoming.kill()
    assert len(acknowledged) >= 25
