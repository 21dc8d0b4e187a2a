"""What an edit of the corpus does to the settings, and to the documents that are judged."""

from dataclasses import replace

import numpy as np
import pytest

from evenpoint.analysis.findings import findings
from evenpoint.data.edits import AssignSplit
from evenpoint.data.inputs import InputFile, Inputs
from evenpoint.data.settings import Settings
from evenpoint.project.file import peek
from evenpoint.project.options import Request
from evenpoint.project.project import Project
from evenpoint.project.setup import Setup
from evenpoint.project.snapshot import Snapshot
from evenpoint.review.repairs import rename_classes
from evenpoint.review.suspects import LabelQuality

CORPUS = "id,label,split\nq,art,train\nr,art,test\ns,biz,test\nt,law,test\nu,,test\nv,law,test\n"
SVM = "id,fold,score_art,score_biz,score_law\nr,1,.8,.1,.1\ns,1,.1,.8,.1\nt,2,.1,.1,.8\nv,2,.1,.1,.8\n"


def start(folder, missing=None, **settings):
    (folder / "corpus.csv").write_text(CORPUS)
    (folder / "svm.csv").write_text(SVM)
    inputs = Inputs(InputFile(folder / "corpus.csv"), (InputFile(folder / "svm.csv"),), missing=missing)
    work = Project(folder / "drafts")
    work.adopt(Snapshot.read(Setup(inputs, Settings(**settings))))
    return work


def rename(work, **names):
    work.record("corpus", rename_classes(work.snapshot.edited, names.items()).edits)


def naming(name):
    return {"exclude": (name,), "where": (f"gold!={name}",), "thresholds": (("svm", name, 0.3),)}


def test_settings_stay_with_their_class_when_another_takes_its_name(tmp_path):
    work = start(tmp_path, **naming("art"))
    rename(work, art="culture")
    rename(work, biz="art")
    assert work.snapshot.analysis.settings == Settings(**naming("culture"))
    work.save(saved := tmp_path / "work.evenpoint")
    work.close()
    work.resume(Snapshot.read(peek(saved).setup, peek(saved).log), saved)
    work.undo("corpus")
    assert work.snapshot.setup.settings == Settings(**naming("culture"))
    work.undo("corpus")
    assert (work.snapshot.analysis.settings, work.notices) == (Settings(**naming("art")), [])


def test_a_merged_class_takes_neither_the_exclusion_nor_the_threshold_of_a_part_until_that_is_undone(tmp_path):
    work = start(tmp_path, **naming("art"))
    rename(work, art="biz")
    assert work.snapshot.analysis.settings == Settings(where=("gold!=biz",))
    assert "merged" in work.notices.pop()
    work.save(saved := tmp_path / "work.evenpoint")
    work.close()
    work = Project(tmp_path / "drafts")
    work.resume(Snapshot.read(peek(saved).setup, peek(saved).log), saved)
    work.undo("corpus")
    assert work.snapshot.analysis.settings == Settings(**naming("art"))


def test_classes_that_were_all_excluded_still_are_once_merged(tmp_path):
    work = start(tmp_path, exclude=("art", "biz"))
    rename(work, art="biz")
    assert (work.snapshot.analysis.settings.exclude, work.notices) == (("biz",), [])
    work.change(settings=replace(work.snapshot.setup.settings, beta=2))
    work.undo("corpus")
    assert work.snapshot.analysis.settings == Settings(exclude=("art", "biz"), beta=2)


def test_an_option_may_call_a_class_by_its_former_name(tmp_path):
    work = start(tmp_path)
    rename(work, art="culture")
    work.save(saved := tmp_path / "work.evenpoint")
    work.close()
    assert Request({"exclude": "art"}).open(Inputs(InputFile(saved))).setup.settings.exclude == ("culture",)


@pytest.mark.parametrize(("missing", "judged", "accuracy"), [(None, 4, 1), ("skip", 4, 1), ("wrong", 5, 0.8)])
@pytest.mark.parametrize("edit", ["labelled", "moved"])
def test_a_document_that_an_edit_brings_in_lacks_its_prediction_as_any_other_would(
    tmp_path, edit, missing, judged, accuracy
):
    work = start(tmp_path, missing)
    corrections = work.snapshot.edited
    edits = {
        "labelled": corrections.draft(4, ["art"], "", "unlabelled"),
        "moved": AssignSplit(corrections.documents.keys_of(np.array([0])), "test"),
    }
    work.record("corpus", [edits[edit]])
    analysis = work.snapshot.analysis
    assert (len(analysis.evaluation), analysis.results[0].overall["accuracy"]) == (judged, accuracy)
    (found,) = [each for each in findings(analysis) if each.code == "missing-predictions"]
    assert found.documents.find().tolist() == [4 if edit == "labelled" else 0]
    assert sorted(analysis.evaluation.columns["fold"])[-4:] == ["1", "1", "2", "2"]


def test_a_document_without_a_prediction_is_no_suspect(tmp_path):
    work = start(tmp_path, missing="wrong")
    work.record("corpus", [work.snapshot.edited.draft(4, ["art"], "me", "suspects")])
    assert len(LabelQuality(work.snapshot.analysis.evaluation).positions) == 4
