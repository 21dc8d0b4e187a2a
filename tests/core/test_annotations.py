import json

import numpy as np
import pytest

from evenpoint.base.errors import Refusal
from evenpoint.data.inputs import InputFile, Reading
from evenpoint.report.sections.agreement import agreement_json
from evenpoint.review.annotation_files import read_annotations
from evenpoint.review.corrections import Corrections
from evenpoint.review.queue import names_of

GRID = {"a1": ["x", "x", "y", "y", "z", "x"], "a2": ["x", "y", "y", "z", "z", ""], "a3": ["x", "y", "y", "x", "", "x"]}
VOTES = [(row, who, label) for who, labels in GRID.items() for row, label in enumerate(labels) if label]
WIDE = [",".join(labels) for labels in zip(*GRID.values(), strict=True)]


def read(tmp_path, files, **reading):
    for name, lines in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return read_annotations([InputFile(tmp_path / name, Reading(**reading)) for name in files])


def each(header, line, name="{who}.csv", order=1):
    lines = {who: [line.format(row=r, label=label) for r, by, label in VOTES if by == who] for who in GRID}
    return {name.format(who=who): [header, *own[:: order if who == "a2" else 1]] for who, own in lines.items()}


def long(header, line):
    return {"votes.csv": [header, *(line.format(n=n, row=r, who=w, label=x) for n, (r, w, x) in enumerate(VOTES))]}


def label_studio():
    def annotation(who, label):
        result = {"from_name": "topic", "to_name": "text", "type": "choices", "value": {"choices": [label]}}
        return {"completed_by": int(who[1]), "result": [result], "was_cancelled": False}

    tasks = [
        {"id": row, "data": {"text": f"t{row}"}, "annotations": [annotation(w, x) for r, w, x in VOTES if r == row]}
        for row in range(6)
    ]
    return {"export.json": [json.dumps(tasks)]}


LAYOUTS = {
    "columns": {"w.csv": ["a1,a2,a3", *WIDE]},
    "columns among others": {
        "w.csv": [
            "subject,text,a1,a2,a3,final,site,note",
            *(f"{n},text {n},{line},x,{'web' if n else 'tv'}," for n, line in enumerate(WIDE)),
        ]
    },
    "Chinese columns, typed loosely": {
        "w.csv": [
            "序号,标注员1,标注员2,标注员3",
            *(f"{n},{line.replace('z', ' Ｚ', 1)}" for n, line in enumerate(WIDE)),
        ]
    },
    "rows": long("id,annotator,label", "{row},{who},{label}"),
    "rows with other names": long("item,rater,rating", "{row},{who},{label}"),
    "rows by text": long("文本,标注员,标签", "文本{row},{who},{label}"),
    "rows with ids of their own": long("id,doc_id,user,label", "{n},{row},{who},{label}"),
    "rows with ids of their own, by text": long("id,text,annotator,label", "{n},t{row},{who},{label}"),
    "files": each("id,label", "{row},{label}", order=-1),
    "files by text": each("text,label", "text {row},{label}", order=-1),
    "files of one name": each("id,label", "{row}.0,{label}", "{who}/labels.csv"),
    "files by row": {f"{who}.csv": ["label,site", *(f"{x},web" for x in labels)] for who, labels in GRID.items()},
    "files from a tool's user 1": each("id,annotator,label", "{row},1,{label}"),
    "Label Studio": label_studio(),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_votes(tmp_path, layout):
    annotations = read(tmp_path, LAYOUTS[layout])
    answer = agreement_json(annotations)
    assert (answer["documents"], answer["disputed"], len(answer["annotators"])) == (6, 2, 3)
    assert answer["krippendorff_alpha"] == pytest.approx(1 - 15 * 5 / (16**2 - 7**2 - 6**2 - 3**2))  # by hand
    assert [pair["agreement"] for pair in answer["pairs"]] == pytest.approx([3 / 5, 3 / 5, 3 / 4])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"v.csv": ["id,annotator,label", "1,p,x", "1,q,x", "1,p,y"]}, "line 4: p has already given"),
        ({"v.csv": ["id,annotator,label", "1,p,x", "1,,x"]}, "line 3: the column “annotator” is empty"),
        ({"v.csv": ["id,text,label", "1,t,x", "2,u,y"]}, "not clear which columns"),
        ({"v.csv": ["p1,p2,q1,q2", "x,x,hot,cold", "y,x,cold,cold"]}, "not clear which columns"),
        ({"v.csv": ["rater,d1,d2,d3", "p,x,y,x", "q,y,y,x"]}, "not clear which columns"),
        ({"a.csv": ["id,label", "1,x"], "b.csv": ["id,label", "2,x"]}, "nothing to compare"),
        ({"a.csv": ["label", "x", "y"], "b.csv": ["label", "x"]}, "do not line up"),
        ({"a.csv": ["id,text,label", "1,t,x", "2,u,y"], "b.csv": ["id,text,label", "1,u,y", "2,t,x"]}, "do not fit"),
    ],
)
def test_what_is_unclear_is_refused(tmp_path, files, message):
    with pytest.raises(Refusal, match=message):
        read(tmp_path, files)


def test_an_annotator_who_saw_little_counts_too(tmp_path):
    assert read(tmp_path, {"v.csv": ["id,p,q,r", "1,x,x,", "2,x,y,", "3,y,y,", "4,z,z,z"]}).annotators == tuple("pqr")


def test_the_numbers_of_a_few_documents_are_no_ratings(tmp_path):
    assert read(tmp_path, {"v.csv": ["subject,p,q", "1,1,2", "2,2,2", "3,3,3"]}).annotators == ("p", "q")


def test_columns_can_be_named(tmp_path):
    files = {"v.csv": ["p1,p2,q1,q2", "x,x,hot,cold", "y,x,cold,cold"]}
    assert read(tmp_path, files, predicted=("q1", "Q2")).annotators == ("q1", "q2")


def test_sets_of_labels_agree_only_when_equal(tmp_path):
    annotations = read(tmp_path, {"v.csv": ["id,a1,a2", "1,x|y,y|x", "2,x,x|y", "3,y,y", "4,x,"]})
    assert annotations.disputed.tolist() == [False, True, False, False]
    assert names_of(annotations.corpus, 0) == ("x", "y")
    assert annotations.gold(Corrections.of(annotations.corpus)).ids.tolist() == ["1", "3", "4"]


def test_disagreements_are_settled_into_a_gold_corpus(tmp_path):
    annotations = read(tmp_path, LAYOUTS["columns"])
    queue, corrections = annotations.disagreements(), Corrections.of(annotations.corpus)
    assert queue.rows.tolist() == [3, 1]
    assert (queue.advise(1).suggested, queue.advise(1).reason) == (("y",), "a2 and a3 say “y”. a1 says “x”.")
    assert (queue.advise(0).suggested, queue.advise(0).likely) == (None, ("y", "z", "x"))
    assert annotations.open_ties(corrections) == 1
    corrections = corrections.plus([3], [corrections.draft(3, "z", "me", queue.key)])
    gold = annotations.gold(corrections)
    assert "".join(np.array(gold.classes)[gold.gold.single]) == "xyyzzx"
    assert gold.columns["basis"].tolist()[:4] == ["unanimous", "majority", "unanimous", "reviewed"]
