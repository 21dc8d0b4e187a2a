import json

import krippendorff
import numpy as np
import pytest
from openpyxl import Workbook

from evenpoint.base.errors import Refusal
from evenpoint.data.annotation_options import AnnotationOptions
from evenpoint.data.inputs import InputFile, Reading
from evenpoint.report.sections.agreement import agreement_json
from evenpoint.review.annotation_files import read_annotations
from evenpoint.review.corrections import Corrections
from evenpoint.review.queue import names_of

GRID = {"a1": ["x", "x", "y", "y", "z", "x"], "a2": ["x", "y", "y", "z", "z", ""], "a3": ["x", "y", "y", "x", "", "x"]}
VOTES = [(row, who, label) for who, labels in GRID.items() for row, label in enumerate(labels) if label]
WIDE = [",".join(labels) for labels in zip(*GRID.values(), strict=True)]


def read(tmp_path, files, options=None, **reading):
    for name, lines in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return read_annotations(
        [InputFile(tmp_path / name, Reading(**reading)) for name in files], options or AnnotationOptions()
    )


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
    "columns with gaps as R, NumPy and Excel write them": {
        "w.csv": ["a1,a2,a3", *WIDE[:4], "z,z,#N/A", "x,NA,x", "nan, - ,N/A"]
    },
    "columns of names beside columns of labels": {
        "w.csv": [
            "annotator_1,label_1,annotator_2,label_2,annotator_3,label_3",
            *(",".join([*(f"{w},{x}" for r, w, x in VOTES if r == row), ","][:3]) for row in range(6)),
        ]
    },
    "columns beside the author of a thread": {
        "w.csv": ["thread_id,user,text,a1,a2,a3", *(f"{n // 2},u{n},t{n},{line}" for n, line in enumerate(WIDE))]
    },
    "columns without a header": {"w.csv": WIDE},
    "MTurk": long(
        "HITId,Title,AssignmentId,WorkerId,WorkTimeInSeconds,Input.text,Input.label,Answer.topic",
        "H{row},Pick a topic,A{n},{who},{n},the text of document {row},x,{label}",
    ),
    "Appen": long(
        "_unit_id,_id,_trust,_worker_id,age,topic_of_it,topic_of_it_gold,sentence",
        "{row},{n},0.{n},{who},old{who},{label},x,s{row}",
    ),
    "Toloka": long("INPUT:text,OUTPUT:result,ASSIGNMENT:task_id,ASSIGNMENT:worker_id", "t{row},{label},{row},{who}"),
    "rows with the known answer beside": long("worker,orig_id,response,gold", "{who},{row},{label},x"),
    "rows with a column per class": {
        "v.csv": [
            "id,author,rater_id,x,y,z",
            *(f"{r},u{r},{who}," + ",".join(str(int(label == c)) for c in "xyz") for r, who, label in VOTES),
        ]
    },
    "rows, one rejected": {
        "v.csv": [
            "HITId,WorkerId,AssignmentStatus,Answer.topic",
            "0,a4,Rejected,z",
            *(f"{r},{who},Approved,{label}" for r, who, label in VOTES),
        ]
    },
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
        ({"v.csv": ["item,worker,tone,topic_a", "1,p,a,x", "1,q,b,y", "2,p,c,y", "2,q,a,x"]}, "not clear which"),
        ({"a.csv": ["id,label", "1,x"], "b.csv": ["id,label", "2,x"]}, "nothing to compare"),
        ({f"{who}.csv": ["id,label,mine", "1,x,x", "2,y,x"] for who in "ab"}, "could hold this annotator's labels"),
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
    assert annotations.gold().ids.tolist() == ["1", "3", "4"]
    has_y = krippendorff.alpha([[1, 0, 1], [1, 1, 1]], level_of_measurement="nominal")
    assert agreement_json(annotations)["classes"]["y"]["krippendorff_alpha"] == pytest.approx(has_y)


def test_every_role_of_a_row_per_annotation_can_be_named(tmp_path):
    files = {"v.txt": [f"{who}\t{row}\t{row * who % 3}" for row in range(12) for who in range(4)]}
    with pytest.raises(Refusal, match="--annotator, that of documents with --id and that of labels with --gold"):
        read(tmp_path, files)
    annotations = read(tmp_path, files, predicted=("#1",), id="#2", gold="#3")
    assert (annotations.annotators, annotations.votes.documents) == (tuple("0123"), 12)


def test_a_gap_is_a_class_where_the_user_says_so(tmp_path):
    files = {"v.csv": ["id,a1,a2", "1,NA,NA", "2,EU,NA", "3,EU,EU", "4,none,none"]}
    assert read(tmp_path, files).corpus.classes == ("EU", "none")
    assert "NA" in read(tmp_path, files, AnnotationOptions(exact_labels=True)).corpus.classes
    assert "NA" in read(tmp_path, files, classes=("EU", "NA", "none")).corpus.classes
    assert read(tmp_path, {"v.csv": ["id,a1,a2", "1,+,-", "2,-,-", "3,+,+"]}).votes.compared == 3
    indices = read(tmp_path, {"v.csv": ["id,a1,a2", "1,0,NA", "2,1,1", "3,0,0"]}, classes=("no", "yes"))
    assert indices.corpus.classes == ("no", "yes")


COUNTS = [[sum(row == r and label == c for r, _who, label in VOTES) for c in "xyz"] for row in range(6)] * 2


@pytest.mark.parametrize(
    "files",
    [
        {"v.csv": ["count,x,y,z,class", *(f"{sum(n)},{n[0]},{n[1]},{n[2]},{n.index(max(n))}" for n in COUNTS)]},
        {"v.jsonl": [json.dumps({"annotator_labels": np.repeat(list("xyz"), n).tolist()}) for n in COUNTS]},
        {"v.csv": ["id,label", *(f"{row + shift},{label}" for shift in (0, 6) for row, _who, label in VOTES)]},
    ],
)
def test_votes_that_nobody_signed(tmp_path, files):
    annotations = read(tmp_path, files)
    answer = agreement_json(annotations)
    assert answer["krippendorff_alpha"] == pytest.approx(
        krippendorff.alpha(value_counts=COUNTS, level_of_measurement="nominal")
    )
    assert (answer["documents"], answer["scorecards"], answer["pairs"]) == (12, [], [])
    assert annotations.disagreements().rows[0] == 3


def test_ratings_beside_their_total_are_no_counts(tmp_path):
    lines = [f"{a},{b},{a + b}" for a, b in [(0, 1), (1, 0), (1, 1), (2, 2), (2, 1), (2, 2)] * 3]
    assert read(tmp_path, {"v.csv": ["p,q,total", *lines]}).annotators == ("p", "q")


def test_a_label_given_twice_and_differently_does_not_count(tmp_path):
    files = long("id,annotator,label", "{row},{who},{label}")
    files["votes.csv"] += ["0,a1,x", "0,a2,z"]
    annotations = read(tmp_path, files)
    assert annotations.votes_on(0) == [(("x",), ("a1", "a3"))]
    assert "line 19: a2 has already given" in annotations.findings[0].text


def test_a_sheet_per_annotator(tmp_path):
    book = Workbook()
    for row in (["类别", "定义"], ["x", "the first class"], ["y", "the second"]):
        book.active.append(row)
    for who, labels in (GRID | {"最终": "xxxxxx"}).items():
        sheet = book.create_sheet(who)
        for row in [("序号", "文本", "类别"), *((n, f"t{n}", label) for n, label in enumerate(labels))]:
            sheet.append(row)
    book.save(tmp_path / "team.xlsx")
    annotations = read_annotations([InputFile(tmp_path / "team.xlsx")])
    assert (annotations.name, annotations.annotators, len(annotations.votes.rows)) == ("team", tuple(GRID), len(VOTES))


def test_files_that_number_their_own_rows_can_be_matched_on_text(tmp_path):
    def numbered(rows):
        return ["id,text,label", *(f"{n},text {row},{'xy'[row % 2]}" for n, row in enumerate(rows, 1))]

    files = {"a.csv": numbered(range(50)), "b.csv": numbered([*range(47), 48, 49])}  # one row was deleted
    with pytest.raises(Refusal, match="--join text") as refusal:
        read(tmp_path, files)
    assert refusal.value.question.option == "join"
    votes = read(tmp_path, files, AnnotationOptions(join="text")).votes
    assert (votes.compared, votes.observed) == (49, 1)


def test_a_scale_has_the_order_of_its_numbers_or_of_the_class_list(tmp_path):
    def scale(steps, **reading):
        lines = ["id,p,q", *(f"{n},{steps[a]},{steps[b]}" for n, (a, b) in enumerate(rated))]
        return read(
            tmp_path, {"v.csv": lines}, AnnotationOptions(ordered=True), **reading
        ).votes.krippendorff_alpha.value

    rated, words = [(0, 0), (0, 1), (1, 1), (1, 2), (2, 2), (0, 2), (2, 2)], ("low", "fair", "high")
    expected = pytest.approx(krippendorff.alpha(np.transpose(rated), level_of_measurement="ordinal"))
    assert scale(["-1", "0.5", "10"]) == scale(["1 poor", "2 fair", "10 best"]) == expected
    assert scale(words, classes=words) == expected
    with pytest.raises(Refusal, match="--classes"):
        scale(words)


def test_known_answers_are_found_by_id_or_text_and_are_no_voter(tmp_path):
    def checked(*lines):
        (path := tmp_path / "checks.csv").write_text("\n".join(lines), encoding="utf-8")
        return read(
            tmp_path, long("id,text,annotator,label", "{row},t{row},{who},{label}"), AnnotationOptions(InputFile(path))
        )

    for lines in (["id,label", "1,X", "3,w", "9,x"], ["id,text,truth", "1,t3,w", "2,t1,x"]):
        annotations = checked(*lines)
        cards = agreement_json(annotations)["scorecards"]
        assert [(card["checked"], card["accuracy"]) for card in cards] == [(2, 0.5), (2, 0), (2, 0)]
        assert (len(annotations.votes.rows), annotations.corpus.classes) == (len(VOTES), tuple("xyz"))
        assert [names_of(annotations.gold(), row) for row in (1, 3)] == [("x",), ("w",)]
        assert not annotations.disagreements()
    for lines, message in [
        (["id,label", "7,x"], "None of the documents"),
        (["id,label", "1,x", "1,y"], "line 3: this document already has"),
        (["id,label", "1,0", "2,1"], "labels that no annotator gave"),
    ]:
        with pytest.raises(Refusal, match=message):
            checked(*lines)


def test_disagreements_are_settled_into_a_final_corpus(tmp_path):
    annotations = read(tmp_path, {"v.csv": ["id,p,q", "1,x,x", "2,x,y", "3,y,y", "4,z,y", "5,x,"]})
    queue, corrections = annotations.disagreements(), Corrections.of(annotations.corpus)
    assert sorted(queue.rows) == [1, 3]
    advice = queue.advise(queue.rows.tolist().index(1))
    assert (advice.suggested, advice.reason, advice.likely) == (None, "p says “x”. q says “y”.", ("x", "y"))
    drafts = [corrections.draft(1, (), "me", queue.key), corrections.draft(3, "w", "me", queue.key)]
    corrections = corrections.then(drafts)
    assert annotations.open_ties(corrections) == 1  # keeping no label settled nothing
    gold = annotations.gold(corrections)
    assert [names_of(gold, row) for row in range(5)] == [("x",), (), ("y",), ("w",), ("x",)]
    assert gold.columns["basis"].tolist() == ["unanimous", "tie", "unanimous", "reviewed", "one vote"]
    assert gold.columns["q"].tolist() == ["x", "y", "y", "y", ""]
