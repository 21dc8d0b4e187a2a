"""Each tool's files, in the variants that the tool writes, and then damaged at random."""

import gzip
import io
import json
import random
import zipfile
from contextlib import suppress

import numpy as np
import pytest

from evenpoint.base.errors import Refusal
from evenpoint.data.inputs import Reading
from evenpoint.readers.registry import read_table
from loaded import gold, loaded, predicted, refusal, write


def lines_of(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def saved(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()


def scored(**scores):
    return [{"label": label, "score": score} for label, score in scores.items()]


def choice(who, *labels, question="topic", **marks):
    return {"completed_by": who, "result": [{"from_name": question, "value": {"choices": list(labels)}}], **marks}


def tasks(*annotations):
    return json.dumps([{"id": n, "data": {"news": f"t{n}"}, "annotations": a} for n, a in enumerate(annotations, 1)])


def doccano(*labels):
    return lines_of(*({"id": n, "text": f"t{n}", "label": list(some), "Comments": []} for n, some in enumerate(labels)))


def content(table):
    """The columns by role, and the scores by document and class."""
    found = {role: table.columns[name].to_pylist() for name, role in table.roles.items()}
    if scores := table.scores:
        found["scores"] = [{} for _ in range(len(table))]
        for row, code, value in zip(scores.rows, scores.codes, scores.values, strict=True):
            if not np.isnan(value):
                found["scores"][row][scores.names[code]] = value
    return found


@pytest.fixture
def read(tmp_path):
    def read(name, data, **reading):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return read_table(tmp_path / name, Reading(**reading))

    return read


SGML = """<!DOCTYPE lewis SYSTEM "lewis.dtd">
<REUTERS TOPICS="YES" LEWISSPLIT="TRAIN" NEWID="1">
<TOPICS><D>grain</D><D>wheat</D></TOPICS><PLACES><D>usa</D></PLACES>
<TEXT>&#2;<TITLE>CROP &lt;UP></TITLE><DATELINE>May 1</DATELINE><BODY>It rained.&#3;</BODY></TEXT></REUTERS>
<REUTERS TOPICS="NO" LEWISSPLIT="TEST" NEWID="2">
<TOPICS></TOPICS><TEXT TYPE="UNPROC">&#2;Raw&#3;</TEXT></REUTERS>
"""
MEDLINE = """.I 1
.U
870
.M
Fever/*DT/ET; Support, U.S. Gov't, P.H.S..
.T
A title.
.W
Two
lines.
.I 2
.U
871
.T
No headings.
"""
WEKA = """=== Predictions on test data ===

    inst#     actual  predicted error distribution (id)
        1 1:'top 10'   1:top 10       *0.7,0.2,0.1 (5)
        2        2:b   1:top 10   +   *0.5,0.4,0.1 (6)
        3        1:?          ?       ? (7)

=== Summary ===
Correctly Classified Instances 1
"""
WEKA_CONTENT = {
    "gold": ["top 10", "b", None],
    "predicted": ["top 10", "top 10", None],
    "scores": [{"top 10": 0.7, "b": 0.2}, {"top 10": 0.5, "b": 0.4}, {}],
}
STUDIO_CSV = """Annotation ID,annotator,created_at,id,lead_time,sentiment,text,updated_at
1,ann,2024,1,2.5,a,t1,2024
2,bo,2024,1,1.5,a,t1,2024
3,ann,2024,2,3.5,"{""choices"": [""a"", ""b""]}",t2,2024
"""
BOTH = [{"a": 0.75, "b": 0.25}, {"a": 0.125, "b": 0.875}]
TOP = {"predicted": ["a", "b"], "score": [0.75, 0.875]}

FILES = {
    "reut2.sgm": (
        SGML,
        {
            "id": ["1", "2"],
            "split": ["train", "unused"],
            "gold": [["grain", "wheat"], []],
            "text": ["CROP <UP>\nIt rained.", "Raw"],
        },
    ),
    "ohsumed.87": (
        MEDLINE,
        {
            "id": ["870", "871"],
            "gold": [["Fever", "Support, U.S. Gov't, P.H.S."], []],
            "text": ["A title.\nTwo lines.", "No headings."],
        },
    ),
    "fasttext-corpus.txt": (
        '__label__a __label__b "one, two\n\n今天 下雨\t__label__体育\n__label__a 5\nno label\n',
        {"label": [["a", "b"], ["体育"], ["a"], []], "text": ['"one, two', "今天 下雨", "5", "no label"]},
    ),
    "fasttext-predict.txt": ("\n__label__a\n__label__b __label__a\n\n", {"label": [[], ["a"], ["b", "a"], []]}),
    "fasttext-top.txt": (
        "__label__a 1.00001\n\n__label__b 1e-05\n",
        {"predicted": ["a", None, "b"], "score": [1.00001, None, 1e-5]},
    ),
    "fasttext-all.txt": (
        "__label__a 0.75 __label__b 0.25\n__label__b 0.875 __label__a 0.125\n\n",
        {"scores": [*BOTH, {}]},
    ),
    "data.svm": (
        "# made by hand\n+1 1:0.5 3:1e-2 # note\n-1 qid:3 2:1 \n1,2 4:1\n 5:1\n3\n",
        {"gold": [["+1"], ["-1"], ["1", "2"], [], ["3"]]},
    ),
    "libsvm.out": (
        "labels 1 -1\n1 0.75 0.25\n-1 0.125 0.875\n",
        {"predicted": ["1", "-1"], "scores": [{"1": 0.75, "-1": 0.25}, {"1": 0.125, "-1": 0.875}]},
    ),
    "weka-plain.txt": (WEKA, WEKA_CONTENT),
    "weka.csv": (
        "inst#,actual,predicted,error,distribution,,,id\n1,1:'top 10',1:top 10,,*0.7,0.2,0.1,5\n"
        "2,2:b,1:top 10,+,*0.5,0.4,0.1,6\n3,1:?,?,,?,7\n",
        WEKA_CONTENT,
    ),
    "weka-top.csv": ("inst#,actual,predicted,error,prediction\n1,1:?,1:a,,0.75\n2,1:?,2:b,,0.875\n", TOP),
    "weka-explorer.txt": (
        "=== Run information ===\n\n inst#,    actual, predicted, error, probability distribution\n"
        "     1        1:a        1:a         *0.75   0.25 \n     2        1:a        2:b      +   0.125 *0.875\n",
        {"gold": ["a", "a"], "predicted": ["a", "b"], "scores": BOTH},
    ),
    "dense.arff": (
        "% note\n@RELATION r\n@ATTRIBUTE\tday\tDATE 'yyyy-MM-dd'\n@attribute body string\n@attribute kind {a,'b c'}\n"
        "@DATA\n2020-01-01,'it\\'s, a\\nlong text',a\n% note\n2020-01-02,'more words','b c',{2}\n?,'none',?\n",
        {"text": ["it's, a\nlong text", "more words", "none"], "gold": ["a", "b c", ""]},
    ),
    "sparse.arff": (
        "@relation r\n@attribute @@class@@ {a,b}\n@attribute word {0,1}\n@attribute n numeric\n"
        "@data\n{1 1}\n{0 b,2 3}\n{}\n",
        {"gold": ["a", "b", "a"]},
    ),
    "meka.arff": (
        "@relation 'r: -C 2'\n@attribute a {0,1}\n@attribute b {0,1}\n@attribute w {0,1}\n@data\n1,1,0\n0,0,1\n?,1,1",
        {"gold": [["a", "b"], [], None]},
    ),
    "loose.arff": (
        "@relation 'r: -M -weka.filters.X -C 1'\n@attribute bag relational\n@attribute n real\n@end bag\n"
        "@attribute 'a b' string % note\n@attribute kind{ x ,\n '50\\%' }\n"
        "@data\n'1\\n2' \"it's\"\tx % note\n?,'?','50\\%',\n",
        {"text": ["it's", "?"], "gold": ["x", "50%"]},
    ),
    "classified.arff": (
        "@relation r-weka.filters.AddClassification\n@attribute topic {a,b}\n@attribute classification {a,b}\n"
        "@data\n{0 b},{2}\n",
        {"gold": ["b"]},
    ),
    "pipeline-top.json": (json.dumps(scored(a=0.75, b=0.875)), TOP),
    "pipeline-top-lists.jsonl": (lines_of(scored(a=0.75), scored(b=0.875)), TOP),
    "pipeline-all.json": (json.dumps([scored(a=0.75, b=0.25), scored(b=0.875, a=0.125)], indent=1), {"scores": BOTH}),
    "pipeline-kept.jsonl": (lines_of(*({"id": n, "out": [scored(**s)]} for n, s in enumerate(BOTH))), {"scores": BOTH}),
    "zero-shot.json": (
        json.dumps([{"sequence": "t", "labels": list(s), "scores": list(s.values())} for s in BOTH]),
        {"scores": BOTH},
    ),
    "spacy.jsonl": (lines_of(*({"text": "t", "cats": scores} for scores in BOTH)), {"scores": BOTH}),
    "spacy-training.json": (
        json.dumps([["t", {"cats": {"a": 1.0, "b": 0.0}}], ["u", {"cats": {"a": True, "b": True}}]]),
        {"label": [["a"], ["a", "b"]]},
    ),
    "spacy-lone.jsonl": (lines_of({"cats": {"SPAM": 1}}, {"cats": {"SPAM": 0}}), {"label": [["SPAM"], ["not SPAM"]]}),
    "studio.json": (
        tasks(
            [choice(1, "a"), choice(2, "b", was_cancelled=True)],
            [{"result": [{"from_name": "topic", "value": {"taxonomy": [["p", "q"]]}}]}],
            [],
        ),
        {"id": ["1", "2", "3"], "text": ["t1", "t2", "t3"], "gold": [["a"], ["p>q"], None]},
    ),
    "studio.csv": (STUDIO_CSV, {"id": ["1", "2"], "text": ["t1", "t2"], "gold": [["a"], ["a", "b"]]}),
    "studio-min.json": (
        json.dumps(
            [{"id": 9, "doc_id": "d", "text": "t", "kind": "a", "annotator": 1, "annotation_id": 1, "lead_time": 1.5}]
        ),
        {"id": ["d"], "text": ["t"], "gold": [["a"]]},
    ),
    "studio-own-id.csv": (
        "ID,annotation_id,annotator,id,lead_time,text,topic\n70,1,1,1,2,t,a\n",
        {"id": ["70"], "text": ["t"], "gold": [["a"]]},
    ),
    "studio-kinds.tsv": (
        "annotation_id\tannotator\tid\tlabel\tlead_time\tnames\ttext\tverdict\n"
        '1\t1\t1\ta\t2\t[{"start":0,"labels":["PER"]}]\tt1\t["p","q"]\n2\t1\t2\ta\t2\t\tt2\t\n'
        '3\t1\t3\ta\t2\t\tt3\t{"choices":["a","b"]}\n\t\t4\tb\t\t\tt4\t\n',
        {"id": list("1234"), "text": ["t1", "t2", "t3", "t4"], "gold": [["p>q"], [], ["a", "b"], None]},
    ),
    "doccano-own-id.csv": (
        "id,text,doc_id,label,Comments\n1,t,b,C##Python,\n2,u,a,C#,\n3,v,c,#a##b,\n",
        {"id": ["b", "a", "c"], "text": ["t", "u", "v"], "gold": [["C#", "Python"], ["C#"], ["#a", "#b"]]},
    ),
    "doccano-fasttext.txt": (
        '"__label__a __label__b one, two\nthree "\n__label__a four __comment__odd one\n five \n',
        {"text": ["one, two\nthree", "four", "five"], "gold": [["a", "b"], ["a"], []]},
    ),
    "doccano-members.zip": (
        zipped({"test.txt": " t \n__label__b u \n", "admin.txt": "__label__a t \n u \n", "idle.txt": "\n"}),
        {"text": ["t", "u"], "gold": [["a"], ["b"]]},
    ),
    "doccano.jsonl": (doccano("ab", ""), {"id": ["0", "1"], "text": ["t0", "t1"], "gold": [["a", "b"], []]}),
    "doccano-early.jsonl": (
        lines_of(
            {"id": 1, "text": "t", "annotations": [{"label": 4, "user": 1}], "meta": {}, "annotation_approver": None}
        ),
        {"id": ["1"], "text": ["t"], "gold": [["4"]]},
    ),
    "doccano.zip": (
        zipped({"ann.jsonl": doccano("a", ""), "bo.jsonl": doccano("a", "b"), "idle.jsonl": ""}),
        {"id": ["0", "1"], "text": ["t0", "t1"], "gold": [["a"], ["b"]]},
    ),
    "doccano-csv.zip": (
        zipped({"all.csv": "id,text,label,Comments\n1,t,a#b,[]\n"}),
        {"id": ["1"], "text": ["t"], "gold": [["a", "b"]]},
    ),
    "names.npy": (saved(np.array(["体育", "b"])), {"label": ["体育", "b"]}),
    "whole.npy": (saved(np.array([[2.0], [0.0]], dtype=np.float32)), {"label": ["2", "0"]}),
}
TEXT_FILES = [name for name, (data, _content) in FILES.items() if isinstance(data, str)]


@pytest.mark.parametrize("name", FILES)
def test_reads_what_the_tool_wrote(read, name):
    data, expected = FILES[name]
    assert content(read(name, data)) == expected


@pytest.mark.parametrize("name", TEXT_FILES)
def test_saved_on_windows_or_packed(read, name):
    data, expected = FILES[name]
    for encoding in ("utf-8-sig", "utf-16"):
        assert content(read(name, data.replace("\n", "\r\n").encode(encoding))) == expected
    assert content(read(f"{name}.gz", gzip.compress(data.encode()))) == expected
    assert content(read("packed.zip", zipped({name: data}))) == expected


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("r.sgm", SGML[:-20], "cut short"),
        ("ohsumed.87", MEDLINE.replace(".I 2\n", ""), "line 11"),
        ("p.txt", "__label__a 0.5\n__label__b 0.5\n__label__a -nan\n", "line 3"),
        ("p.txt", "__label__a 0.5 __label__a 0.4\n", "record 1"),
        ("p.txt", "labels 1 2\n1 0.5 0.5\n1 0.5\n", "line 3"),
        ("d.svm", "1 1:1\n2 1:1\nx 1:1\n", "line 3"),
        ("p.txt", WEKA.replace("0.4,0.1", "0.4"), "line 5"),
        ("p.txt", WEKA + WEKA, "several lists"),
        ("p.txt", "=== Run information ===\n", "Output predictions"),
        ("d.arff", "@relation r\n@attribute c {a}\n@data\na\nb\n", "line 5"),
        ("d.arff", "@relation r\n@attribute c real\n@data\n1\n", "no nominal"),
        ("d.arff", "@relation r\n@attribute a {0,1}\n@attribute b {0,1}\n@data\n0,1\n", "Mulan.*--gold"),
        ("d.arff", "@relation 'r: -C 2'\n@attribute a {x,y}\n@attribute b {0,1}\n@data\nx,1\n", "a and b.*--gold"),
        ("e.csv", STUDIO_CSV.replace("created_at", "label"), "label and sentiment.*--gold"),
        ("p.json", json.dumps([scored(a=0.5), 7]), "record 2"),
        ("e.json", tasks([choice(1, "a"), choice(1, "x", question="tone")]), "topic and tone.*--gold"),
        ("e.json", tasks([{"result": [{"value": {"start": 0, "labels": ["PER"]}}]}]), "whole document"),
        ("e.jsonl", doccano([[0, 3, "PER"]]), "parts of texts"),
        ("p.npy", saved(np.array([{}], dtype=object)), "pickled"),
        ("p.npy", saved(np.zeros((2, 2, 2))), "neither"),
        ("p.npy", saved(np.zeros((2, 2)))[:-1], "cut short"),
        ("p.npy", saved(np.zeros((2, 2))) * 2, "more than one array"),
        ("p.npy", saved(np.zeros((2, 2))).replace(b"(2, 2), }       ", b"(99999999, 2), }"), "more than 20,000,000"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_refusals_name_the_file_and_the_cause(read, name, data, cause):
    with pytest.raises(Refusal, match=f"{name}.*{cause}"):
        read(name, data)


def test_a_table_may_hold_fasttext_labels(read):
    assert list(read("t.csv", "text,label\nhello there,__label__a\n").columns) == ["text", "label"]


def test_a_text_that_starts_with_a_hashtag_is_no_libsvm_comment(read):
    assert len(read("t.tsv", "id\ttweet\n1\t#one two\n2\t#three four\n3\t#five six\n").columns) == 2


def test_fasttext_answers_for_blank_lines_and_takes_a_lone_return_for_a_space(tmp_path):
    corpus = ("test.txt", "__label__a\rone\rtwo\n\n__label__b three\n\n")
    for answers in ("bxax", "ba"):
        result = loaded(tmp_path, ("p.out", "".join(f"__label__{label}\n" for label in answers)), corpus=corpus)
        assert (gold(result), predicted(result)) == (["a", "b"], ["b", "a"])


def test_mulan_names_its_labels_beside_the_file(read, tmp_path):
    write(tmp_path, "notes.xml", '<labels><label name="c"/><label name="R&amp;D"></label></labels>')
    data = "@relation r\n" + "".join(f"@attribute {name} {{0,1}}\n" for name in ("c", "word", "R&D"))
    assert content(read("notes-train.arff", data + "@data\n{0 1,1 1}\n0,1,1\n"))["gold"] == [["c"], ["R&D"]]


def test_an_id_that_could_be_the_tools_or_the_users_is_asked_about(tmp_path):
    files = {"corpus": ("all.csv", "id,text,doc_id,label,Comments\n1,t,2,a,\n2,u,1,b,\n")}
    assert predicted(loaded(tmp_path, "doc_id,prediction\n1,b\n2,a\n", **files)) == ["a", "b"]
    assert refusal(tmp_path, answers := "id,prediction\n1,b\n2,a\n", **files).question.choices == ("doc_id", "id")
    assert predicted(loaded(tmp_path, answers, id="doc_id", **files)) == ["a", "b"]
    assert predicted(loaded(tmp_path, answers, id="id", **files)) == ["b", "a"]


def test_splits_with_lists_of_labels_are_no_annotators(read):
    splits = read("c.zip", zipped({"train.jsonl": doccano("a"), "test.jsonl": doccano("b")}))
    assert len(splits) == 2 and len(splits.parts) == 2


def test_narrow_floats_keep_the_decimals_that_they_stand_for(read):
    scores = np.array([0.7, 0.1, 1e-9, 0.12345678], dtype=np.float32)
    [column] = read("p.npy", saved(scores)).columns.values()
    assert column.to_pylist() == [0.7, 0.1, float(scores[2]), float(scores[3])]


def test_a_matrix_keeps_its_orientation_in_either_memory_order(read):
    matrix = np.arange(6).reshape(3, 2) / 8
    for array in (matrix, np.asfortranarray(matrix), matrix.astype(">f4")):
        assert [column.to_pylist() for column in read("p.npy", saved(array)).columns.values()] == matrix.T.tolist()


def test_an_indicator_matrix_holds_several_labels(read):
    table = read("p.npy", saved(np.array([[1, 1], [0, 0]])), classes=("a", "b"))
    assert content(table) == {"label": [["a", "b"], []]}


def test_weka_folds_and_names_cut_short(read):
    rows = [
        "1 1:comp.sys 2:comp.sys   +   0.5",
        "2 3:rec.auto 3:rec.auto       0.5",
        "1 2:comp.sys 2:comp.sys       0.5",
    ]
    table = read("p.txt", "\n".join([" inst#     actual  predicted error prediction", *rows]))
    assert table.columns["fold"].to_pylist() == ["1", "1", "2"]
    assert not table.ordered
    names = read(
        "c.arff", "@relation r\n@attribute c {comp.sys.ibm,comp.sys.mac,rec.autos}\n@data\nrec.autos\n"
    ).class_names
    assert [names[label] for label in content(table)["gold"]] == ["comp.sys.ibm", "rec.autos", "comp.sys.mac"]


def test_disagreement_is_settled_openly_or_not_at_all(read):
    export = tasks(
        [choice(1, "a"), choice(2, "a")],
        [choice(1, "b"), choice(2, "a"), choice(3, "a")],
        [choice(1, "a"), choice(2, "b")],
        [choice(1, "a"), choice(2, "a"), choice({"email": "lead"}, "b", ground_truth=True)],
    )
    table = read("e.json", export)
    assert content(table)["gold"] == [["a"], ["a"], None, ["b"]]
    [finding] = table.findings
    assert finding.code == "annotators-disagree"
    assert finding.documents.find().tolist() == [1, 2, 3]
    rows = content(table.per_annotation())
    assert rows["id"] == list("1122233444")
    assert rows["annotator"] == [*"121231212", "lead"]
    assert rows["gold"] == [[label] for label in "aabaaabaab"]


def test_an_undecided_document_is_not_the_empty_set(read, tmp_path):
    table = read("e.zip", zipped({"ann.jsonl": doccano("ab", "a", ""), "bo.jsonl": doccano("ba", "b", "")}))
    assert content(table)["gold"] == [["a", "b"], None, []]
    assert gold(loaded(tmp_path, corpus=table.source.path)) == ["a|b", ""]
    assert content(table.per_annotation())["annotator"] == ["ann", "bo"] * 3


def test_one_of_several_questions_is_chosen(read):
    both = {"result": choice(1, "a")["result"] + choice(1, "x", question="tone")["result"]}
    assert content(read("e.json", tasks([both]), gold="tone"))["gold"] == [["x"]]


PIECES = [
    b"",
    b"\n",
    b" ",
    b",",
    b'"',
    b"\0",
    b"\xff",
    b"-",
    b"9" * 30,
    b"1e999",
    b"?",
    b"{",
    b"]",
    b":",
    b"'",
    b"\\ud800",
]
VALUES = [None, True, 1, -1.5, 10**400, float("nan"), "", "\ud800", [], {}, [None], [[]], {"label": 1}]


def with_other_bytes(data, generator):
    for _ in range(generator.randint(1, 3)):
        at, other = generator.randrange(len(data) + 1), generator.randrange(len(data) + 1)
        piece = generator.choice([*PIECES, data[other : other + 30]])
        data = data[:at] + piece + data[at + generator.choice([0, 0, 1, 1, 5, len(data)]) :]
    return data


def with_another_value(value, generator):
    """Still JSON, but of another shape."""
    if not value or not isinstance(value, list | dict) or generator.random() < 0.1:
        return generator.choice(VALUES)
    value, key = value.copy(), generator.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if generator.random() < 0.1:
        del value[key]
    else:
        value[key] = with_another_value(value[key], generator)
    return value


def mutations(name, count):
    data, generator = FILES[name][0], random.Random(name)
    for _ in range(count):
        yield with_other_bytes(data if isinstance(data, bytes) else data.encode(), generator)
        if ".json" in name:
            records = json.loads(data) if name.endswith(".json") else [json.loads(line) for line in data.splitlines()]
            yield json.dumps(with_another_value(records, generator))


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_gives_a_table_or_a_refusal(read, name):
    for data in mutations(name, 40):
        with suppress(Refusal):
            table = read(name, data)
            assert all(len(column) == len(table) for column in table.columns.values()), data
            assert table.roles.keys() <= table.columns.keys(), data
