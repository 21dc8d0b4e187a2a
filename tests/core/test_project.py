import dataclasses
import json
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

import evenpoint
import evenpoint_resources
from evenpoint.base.errors import Refusal
from evenpoint.base.serialising import from_json, to_json
from evenpoint.data.annotation_options import AnnotationOptions
from evenpoint.data.edits import Anchor, Relabel
from evenpoint.data.inputs import InputFile, Inputs, Reading
from evenpoint.data.sample import sample_inputs
from evenpoint.data.settings import Settings
from evenpoint.project import file as project_file
from evenpoint.project import migrations
from evenpoint.project.file import ProjectFile, peek
from evenpoint.project.options import Request
from evenpoint.project.project import Project, drafts_in, find_unfinished
from evenpoint.project.setup import Setup, stored_path
from evenpoint.project.snapshot import Snapshot
from evenpoint.readers.io.hashing import sha256
from evenpoint_gui.launch import main

CORPUS = "id,text,label\nw,一,a\nx,二,a\ny,三,b\nz,四,b\n"
SVM = "prediction\nx\nb\nb\nb\n"


def start(folder, saved=None):
    work = Project(folder / "drafts")
    if saved:
        work.resume(Snapshot.read(peek(saved).setup), saved)
        return work
    (folder / "data").mkdir(exist_ok=True)
    (folder / "data" / "语料.csv").write_text(CORPUS, encoding="gbk")
    (folder / "data" / "svm.csv").write_text(SVM, encoding="utf-8")
    corpus = InputFile(folder / "data" / "语料.csv", Reading(encoding="gbk", classes=("a", "b")))
    inputs = Inputs(corpus, (InputFile(folder / "data" / "svm.csv"),), join="row", mapping=(("x", "a"),))
    work.adopt(Snapshot.read(Setup(inputs, Settings(beta=2, thresholds=(("svm", "a", 0.25),))).with_hashes()))
    return work


def decide(work, row, label, note=""):
    work.record("corpus", [work.snapshot.corrections().draft(row, [label], "标注员", "suspects", note)])


def notes(path):
    return [edit.note for edit in peek(path).edits]


def reopen(path):
    return Request({}).open(Inputs(None, (InputFile(path),)))


@pytest.fixture
def saved(tmp_path):
    with closing(start(tmp_path)) as work:
        decide(work, 0, "b", "=备注")
        work.save(tmp_path / "工作 #1.evenpoint")
    return tmp_path / "工作 #1.evenpoint"


def test_everything_comes_back(tmp_path):
    with closing(start(tmp_path)) as work:
        decide(work, 0, "b", "why")
        decide(work, 1, "b")
        work.undo("corpus")
        work.save(tmp_path / "w.evenpoint")
        decide(work, 2, "b")
        last = work.snapshot
    project = peek(tmp_path / "w.evenpoint")
    assert (project.setup, project.log) == (last.setup, last.log)
    assert [(d.document.id, d.action, d.note) for d in project.edits] == [
        ("w", "relabel", "why"),
        ("y", "keep", ""),
    ]
    assert not drafts_in(tmp_path / "drafts")


@pytest.fixture
def version_1(tmp_path):
    return shutil.copytree(Path(__file__).parent / "fixtures", tmp_path / "copy") / "version-1.evenpoint"


def version_of(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def gold_of(work):
    evaluation = work.analysis.evaluation
    return [evaluation.classes[code] for code in evaluation.gold.single]


def test_a_version_1_file_opens_whole_and_reading_it_changes_nothing(version_1):
    before, work = version_1.read_bytes(), reopen(version_1)
    assert work.setup.settings == Settings(beta=2, metric="macro_f1", exclude=("finance",))
    assert work.setup.inputs.corpus == InputFile(
        version_1.with_suffix(".csv"), Reading(gold="label", as_in_version_2=True)
    )
    history = [(row, decision.action, decision.note) for row, decision in work.corrections().history]
    assert history == [(1, "relabel", "体育新闻"), (0, "keep", ""), (3, "skip", "")]
    assert gold_of(work) == ["weather", "sport", "finance", "sport"]
    assert version_1.read_bytes() == before


def test_a_version_1_file_is_migrated_by_the_first_edit_with_its_undone_decisions_too(version_1):
    before = peek(version_1).log
    with closing(sqlite3.connect(version_1)) as database:
        assert len(before) == database.execute("SELECT count(*) FROM decisions").fetchone()[0]
    with closing(start(version_1.parent, version_1)) as work:
        decide(work, 2, "sport", "new")
    assert (version_of(version_1), peek(version_1).log[:-1], notes(version_1)[-1]) == (3, before, "new")


def test_a_migration_that_fails_leaves_the_old_file_whole(version_1, monkeypatch):
    before = version_1.read_bytes()
    with closing(start(version_1.parent, version_1)) as work, monkeypatch.context() as patch:
        patch.setitem(migrations.MIGRATIONS, 1, (*migrations.MIGRATIONS[1], "DROP TABLE nothing"))
        with pytest.raises(Refusal):
            decide(work, 2, "sport")
    assert version_1.read_bytes() == before


@pytest.mark.parametrize("version", [2, 3])
def test_a_later_version_opens_with_every_kind_of_edit(version_1, version):
    work = reopen(version_1.with_name(f"version-{version}.evenpoint"))
    assert {type(edit).__name__ for edit in work.corrections().edits} == {
        "Decision",
        "Relabel",
        "Drop",
        "AssignSplit",
        "MapClasses",
        "DefineClass",
    }
    corpus = work.corrections().corpus
    assert (corpus.classes, corpus.gold.single.tolist(), list(corpus.splits)[1:3]) == (
        ("money", "sport"),
        [0, 1, 0, -1],
        ["test", "test"],
    )
    assert not work.findings


def test_version_2_work_keeps_the_column_of_labels_that_new_work_would_ask_about(tmp_path):
    corpus, path = tmp_path / "reviews.csv", tmp_path / "w.evenpoint"
    rows = (f"Review number {n} of the kettle,{1 + n % 5},{'good' if n % 3 else 'bad'}\n" for n in range(60))
    corpus.write_text("text,rating,sentiment\n" + "".join(rows), encoding="utf-8")
    with pytest.raises(Refusal, match="--gold"):
        Snapshot.read(Setup(Inputs(InputFile(corpus))))
    ProjectFile.create(path, Setup(Inputs(InputFile(corpus))), ()).close()
    edit(path, "PRAGMA user_version = 2")
    with closing(start(tmp_path, path)) as work:
        decide(work, 0, "good")
    assert (version_of(path), reopen(path).corrections().corpus.gold.per_class(2).tolist()) == (3, [19, 41])


def replace_with_a_copy(path):
    shutil.copy(path, path.with_name("x")).replace(path)


@pytest.mark.skipif(os.name == "nt", reason="Windows lets nobody replace or move an open file")
class TestADisplacedFile:
    @pytest.mark.parametrize("displace", [replace_with_a_copy, Path.unlink, lambda path: path.rename(f"{path}.moved")])
    @pytest.mark.parametrize("later", [0, 10])
    def test_loses_no_decision(self, saved, displace, later):
        with closing(start(saved.parent, saved)) as work:
            decide(work, 1, "b", "second")
            displace(saved)
            for number in range(later):
                decide(work, number % 4, "b", str(number))
            work.save(saved)
        assert notes(saved) == ["=备注", "second", *map(str, range(later))]

    @pytest.mark.parametrize("put", [shutil.copyfile, os.replace])
    def test_is_merged_with_a_copy_that_someone_else_went_on_with(self, saved, put):
        theirs = shutil.copy(saved, saved.with_name("theirs.evenpoint"))
        with closing(start(saved.parent, theirs)) as other:
            decide(other, 2, "a", "theirs")
            other.change(settings=Settings(beta=7))
        with closing(start(saved.parent, saved)) as work:
            decide(work, 1, "b", "ours")
            work.undo("corpus")
            decide(work, 3, "a", "ours again")
            put(theirs, saved)
            decide(work, 1, "b", "later")
            assert work.snapshot.corrections().labels(2) == ("a",)
        assert notes(saved) == ["=备注", "theirs", "ours again", "later"]
        (aside,) = saved.parent.glob("工作 #1 *.evenpoint")
        assert peek(aside).setup.settings.beta == 7

    def test_leaves_alone_what_is_not_this_work(self, saved):
        with closing(start(saved.parent, saved)) as work:
            saved.with_name("x").write_bytes(b"someone's notes")
            saved.with_name("x").replace(saved)
            decide(work, 1, "b", "later")
            beside, said = work.saved_as, work.notices
        assert (saved.read_bytes(), notes(beside)) == (b"someone's notes", ["=备注", "later"])
        assert beside.name in said[0]

    def test_goes_on_in_a_draft_when_its_folder_has_gone(self, tmp_path):
        (folder := tmp_path / "stick").mkdir()
        with closing(start(tmp_path)) as work:
            decide(work, 0, "b", "first")
            work.save(folder / "w.evenpoint")
            shutil.rmtree(folder)
            decide(work, 1, "b", "later")
        assert [notes(path) for path in drafts_in(work.drafts)] == [["first", "later"]]


@pytest.mark.parametrize("command", ["report", "suspects"])
def test_a_changed_source_is_said_everywhere(saved, capsys, command):
    def codes():
        assert main([command, str(saved), "--json"]) == 0
        return {each["code"] for each in json.loads(capsys.readouterr().out)["findings"]}

    wanted = {"changed-source", "decisions-not-applied"}
    assert not wanted & codes()
    (saved.parent / "data" / "语料.csv").write_text(CORPUS.replace("一", "壹"), encoding="gbk")
    assert wanted <= codes()
    assert wanted <= {each["code"] for each in evenpoint.evaluate(saved).json["findings"]}
    assert main([command, str(saved)]) == 0
    assert "语料.csv" in capsys.readouterr().out


def test_the_report_of_saved_work_holds_its_review(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "fixtures", tmp_path / "copy")
    assert main(["report", str(folder / "version-1.evenpoint"), "--out", str(tmp_path / "tables")]) == 0
    assert "体育新闻" in (tmp_path / "tables" / "changes.csv").read_text(encoding="utf-8-sig")


def test_work_that_was_never_saved_is_left_over_unless_a_window_has_it(tmp_path):
    with closing(start(tmp_path)) as work:
        decide(work, 0, "b")
        assert not find_unfinished(drafts_in(work.drafts))
    assert [len(found.edits) for found in find_unfinished(drafts_in(work.drafts))] == [1]


def test_the_whole_folder_may_move(saved, tmp_path_factory):
    moved = shutil.copytree(saved.parent, tmp_path_factory.mktemp("elsewhere") / "copy")
    assert peek(moved / saved.name).setup.paths == [moved / "data" / "语料.csv", moved / "data" / "svm.csv"]


def test_locating_one_moved_source_finds_its_neighbours_and_a_change_is_noticed(saved):
    new = (saved.parent / "data").rename(saved.parent / "new")
    (new / "svm.csv").write_text("other", encoding="utf-8")
    setup = peek(saved).setup
    found = setup.relocated(setup.missing()[0], new / "语料.csv")
    assert not found.missing()
    assert found.with_hashes().changed_since(found) == [new / "svm.csv"]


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
    with pytest.raises(ValueError, match="beta"):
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
        (lambda path: edit(path, "UPDATE edits SET edit = '{'"), "damaged"),
        (lambda path: edit(path, "DROP TABLE sources"), "damaged"),
        (lambda path: edit(path, "PRAGMA user_version = 99"), "newer version"),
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
    with closing(start(saved.parent, saved)) as work:
        for attempt in (ProjectFile, start(saved.parent).save):
            with pytest.raises(Refusal, match="another window"):
                attempt(saved)
        decide(work, 1, "b")
    assert len(peek(saved).edits) == 2


def test_a_full_disk_refuses_the_decision_and_the_work_goes_on_elsewhere(saved):
    with closing(start(saved.parent, saved)) as work:
        work.file._database.execute("PRAGMA max_page_count = 1")
        with pytest.raises(Refusal, match="disk is full"):
            decide(work, 1, "b", "long " * 5000)
        assert list(work.snapshot.corrections().changed) == [0]
        work.save(saved.with_name("other.evenpoint"))
        decide(work, 1, "b")
    assert [len(peek(path).edits) for path in (saved, saved.with_name("other.evenpoint"))] == [1, 2]


def test_work_from_a_read_only_file_goes_on_in_a_draft(saved, monkeypatch):
    def connect(path):  # file modes do not bind an administrator, so SQLite is told instead
        return sqlite3.connect(
            f"{path.as_uri()}?mode={'ro' if path == saved else 'rw'}", uri=True, isolation_level=None
        )

    monkeypatch.setattr(project_file, "_connect", connect)
    before = saved.read_bytes()
    with closing(start(saved.parent, saved)) as work:
        assert work.file.read_only
        work.change(settings=Settings())
        decide(work, 1, "b")
    assert saved.read_bytes() == before
    assert [len(found.edits) for found in find_unfinished(drafts_in(work.drafts))] == [2]


@pytest.mark.parametrize("target", ["data/svm.csv", "nowhere/w.evenpoint"])
def test_a_failed_save_loses_nothing(tmp_path, target):
    with closing(start(tmp_path)) as work:
        decide(work, 0, "b")
        with pytest.raises(Refusal):
            work.save(tmp_path / target)
        decide(work, 1, "b")
    assert (tmp_path / "data" / "svm.csv").read_text(encoding="utf-8") == SVM
    assert [len(found.edits) for found in find_unfinished(drafts_in(work.drafts))] == [2]


# Says each note once its decision is recorded. It waits for a word, so that the next can start up meanwhile.
REVIEWER = """
import itertools, sys
from pathlib import Path
import numpy as np
from evenpoint.data.edits import Drop, MapClasses, Relabel, Step
from evenpoint.data.corpus import Corpus
from evenpoint.data.labels import Labels
from evenpoint.project.project import Project, drafts_in
from evenpoint.project.snapshot import Snapshot
from evenpoint.review.corrections import Corrections

folder, life = Path(sys.argv[1]), input()
work = Project(folder)
work.resume(Snapshot(), next(iter(drafts_in(folder)), None))
corrections = Corrections.of(Corpus("c", ("a", "b"), Labels.from_codes([0] * 1000)))
keys = corrections.documents.keys_of(np.arange(1000))
print("ready", flush=True)
for turn in itertools.count():
    note = f"{life}-{turn}"
    bulk = [Relabel(keys, ("b",), note=note), Drop(keys, note=note), MapClasses((("a", "c"),), note=note)]
    work.record("corpus", bulk if turn % 2 else [corrections.draft(turn % 100, "b", "me", "suspects", note)])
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
                    if life % 2:  # however slow the disk, some are killed after a decision
                        acknowledged.add(reviewer.stdout.readline().strip())
                    time.sleep(chance.uniform(0, 0.03))
                finally:
                    reviewer.kill()
                acknowledged |= {line.strip() for line in reviewer.stdout if line.endswith("\n")}
            # Reading a copy leaves the recovery to the next reviewer too, which may be killed in turn.
            copy = shutil.copytree(tmp_path, tmp_path.with_name(f"{tmp_path.name}-{life}"))
            steps = [step for path in drafts_in(copy) for step in peek(path).log]
            assert acknowledged <= {step.edits[0].note for step in steps}
            assert all(len(step.edits) == (3 if isinstance(step.edits[0], Relabel) else 1) for step in steps)
            shutil.rmtree(copy)
    finally:
        with upcoming:
            upcoming.kill()
    assert len(acknowledged) >= 25


@pytest.mark.parametrize("kind", [Reading, Inputs, Settings, AnnotationOptions, Anchor, *project_file._KINDS.values()])
def test_the_manual_names_every_stored_field(kind):
    page = (Path(__file__).parents[2] / "docs" / "project-format.md").read_text(encoding="utf-8")
    assert [field.name for field in dataclasses.fields(kind) if f"`{field.name}`" not in page] == []
