import csv
import gzip
import io
import zipfile
from contextlib import suppress

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from evenpoint.base import limits
from evenpoint.data.inputs import Reading
from evenpoint.readers.columns import cells
from evenpoint.readers.io import storage
from evenpoint.readers.registry import read_table
from loaded import GOLD, findings, gold, loaded, predicted, refusal, scores, texts, write

CLEAN = "id,text,label,prediction,score_体育,score_财经\n1,主队获胜,体育,体育,0.8,0.2\n2,利率下调,财经,体育,0.55,0.45\n"
CLEAN += "3,债券上涨,财经,财经,0.07,0.93\n"


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def quoted(text, delimiter):
    return "".join(delimiter.join(f'"{cell}"' for cell in line.split(",")) + "\n" for line in text.splitlines())


SAVED_AGAIN = {
    "as it is": CLEAN,
    "no last line end": CLEAN.rstrip(),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "GBK": CLEAN.encode("gbk"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": quoted(CLEAN, ",").replace(".", ","),
    "quoted with tabs": quoted(CLEAN, "\t"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "spaces before quotes": quoted(CLEAN, ", "),
    "per cent": CLEAN.replace("0.8,0.2", "80%,20 %").replace("0.07", "7.0%").replace("0.93", "９３％"),
    "exponents": CLEAN.replace("0.07", "7E-02").replace("0.8", "+.8"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Results, December\nModel:,svm\n\n" + CLEAN,
    "title that is a role's name": "Predictions,,,,,\n" + CLEAN,
    "title over tabs": 'The "best" run\n\n' + CLEAN.replace(",", "\t"),
    "wide title": "Run 3, svm, 2024, final, a, b, c\n\n" + CLEAN,
    "spaces": CLEAN.replace(",", " "),
    "comment": "# written by run.py\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n2", "\n\n,,,,,\n  \n2") + ",,,,,\n\n",
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "trailing commas on the rows": CLEAN.replace("2\n", "2,\n"),
    "index": "".join(f"{at - 1 if at else ''},{line}\n" for at, line in enumerate(CLEAN.splitlines())),
    "two files end to end": CLEAN.replace("\n3", "\n" + CLEAN.splitlines()[0] + "\n3"),
    "other names": CLEAN.replace("id,text,label,prediction", " ID ,内容,Y_True,.pred_class").replace(
        "score_", ".pred_"
    ),
    "gzip": ("p.csv.gz", gzip.compress(CLEAN.encode("gbk"))),
    "zip": ("p.zip", zipped({"out/p.csv": CLEAN, "__MACOSX/._p.csv": b"\0"})),
}


@pytest.mark.parametrize("way", SAVED_AGAIN)
def test_a_table_saved_again_reads_the_same(tmp_path, way):
    result = loaded(tmp_path, SAVED_AGAIN[way])
    assert result.models[0].name == "p"
    assert list(result.corpus.ids) == ["1", "2", "3"]
    assert [text.strip() for text in texts(result)] == ["主队获胜", "利率下调", "债券上涨"]
    assert (gold(result), predicted(result)) == (["体育", "财经", "财经"], ["体育", "体育", "财经"])
    assert scores(result) == {"体育": [0.8, 0.55, 0.07], "财经": [0.2, 0.45, 0.93]}
    assert not findings(result)


@given(
    st.lists(st.tuples(st.text('ab ,;"\n\t体', max_size=8), st.sampled_from(["x", "y,z", 'w"'])), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from([30, 64, 1000]),
)
def test_whatever_csv_writes_comes_back_wherever_blocks_end(tmp_path_factory, rows, delimiter, quoting, block):
    written = io.StringIO()
    csv.writer(written, delimiter=delimiter, quoting=quoting).writerows([("text", "label"), *rows])
    # Lines that all have as many tabs are each a row, whatever their quotes.
    lines = written.getvalue().splitlines()
    assume(
        delimiter != "\t" or len(lines) == len(rows) + 1 or any(line.count("\t") != 1 for line in lines if line.strip())
    )
    path = write(tmp_path_factory.mktemp("csv"), "c.csv", written.getvalue())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(storage, "BLOCK", block)
        table = read_table(path, Reading(encoding="utf-8"))
    assert list(zip(*(cells.strings(column).to_pylist() for column in table.columns.values()), strict=True)) == rows


def test_a_late_cell_that_is_no_number_is_named_by_its_line(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "BLOCK", 200)
    rows = 'a,"two\nlines",0.25\n\n' * 100
    message = str(refusal(tmp_path, f"label,text,score_a\n{rows}b,x,oops\n{rows}"))
    assert "line 302" in message and "oops" in message


@pytest.mark.parametrize("cell", ["nan", "NA", "inf", "#DIV/0!", "0.5.1"])
def test_a_score_must_be_a_number(tmp_path, cell):
    assert "line 3" in str(refusal(tmp_path, f"label,score_a\na,0.5\nb,{cell}\nb,0.1\n"))


def test_an_empty_cell_and_the_logarithm_of_nothing_are_no_score(tmp_path):
    result = loaded(tmp_path, "label,score_a,score_b\na,-0.1,-inf\nb,,-0.2\n")
    assert scores(result) == {"a": [-0.1, None], "b": [None, -0.2]}


def test_mostly_empty_scores_stay_small(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "BLOCK", 4000)
    rows = "".join(f"c{at % 60}" + "," * (1 + at % 60) + "0.5" + "," * (59 - at % 60) + "\n" for at in range(600))
    content = "label," + ",".join(f"c{at}" for at in range(60)) + f"\n{rows}\n"
    assert read_table(write(tmp_path, "p.csv", content), Reading()).columns["c7"].nbytes < 600
    result = loaded(tmp_path, content)
    assert predicted(result) == gold(result)
    assert "line 603" in str(refusal(tmp_path, content + "c0,nan" + "," * 59 + "\n"))


def test_a_comma_among_decimal_points_is_not_guessed(tmp_path):
    assert "1,234" in str(refusal(tmp_path, 'label,score_a\na,"1,234"\nb,12.5\n'))


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("id,text,label\n1,a,x\n2,b, c,y\n", "line 3: this row has 4 fields"),
        ("text\tlabel\none\tA\ntwo\tthree\tB\n", "line 3: this row has 3 fields"),
        ('label,text\nA,fine\nA,"hello\nB,plain\n', "line 3: a quotation mark"),
        ('label,text\nA,"hello\nB,plain\nA,a "word" here\n', "line 2: a quotation mark"),
        ("id,text,label\n1,a,x\n2,b", "line 3: the file ends"),
        ("id,text,label\n", "no documents"),
        (" \n\n", "no documents"),
        (bytes(range(256)) * 4, "not text"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "Save it as"),
        (("c.csv.gz", gzip.compress(GOLD.encode())[:-12]), "damaged"),
        (("c.zip", zipped({"c.csv": GOLD})[:-30]), "damaged"),
        (("c.zip", zipped({"a.csv": GOLD, "b.csv": GOLD})), "Open one of its files"),
    ],
)
def test_broken_tables_are_refused_with_the_cause(tmp_path, content, said):
    assert said in str(refusal(tmp_path, corpus=content))


def test_quotes_that_are_letters_swallow_nothing(tmp_path):
    assert texts(loaded(tmp_path, corpus='label\ttext\nA\t"hello\nB\tplain\nA\tbye"\n')) == ['"hello', "plain", 'bye"']
    assert texts(loaded(tmp_path, corpus='label,text\nA,a 5" disk\nB,a 3" disk\n')) == ['a 5" disk', 'a 3" disk']


def test_a_last_row_of_totals_is_no_document(tmp_path):
    result = loaded(tmp_path, "id,label,prediction\n1,1,1\n2,0,1\n\n合计:,1,2\n\n")
    assert (gold(result), list(findings(result))) == (["1", "0"], ["footer-rows"])
    assert len(loaded(tmp_path, "label,score_good\naverage,0.1\ngood,0.9\naverage,0.4\n")) == 3


def test_a_note_under_the_table_is_no_document(tmp_path):
    result = loaded(tmp_path, "label,prediction\na,a\nb,b\n\nNote: checked twice\n* and once more")
    assert (gold(result), list(findings(result))) == (["a", "b"], ["footer-rows"])
    assert len(loaded(tmp_path, "label,prediction\na,a\nlost or stolen,\n")) == 2


def test_one_score_a_line_with_decimal_commas(tmp_path):
    assert scores(loaded(tmp_path, ("p.txt", "0,9\n0,2\n0,45\n"), corpus="label\n1\n0\n1\n"))["1"] == [0.9, 0.2, 0.45]
    corpus = 'id,label\na,[1]\nb,"[1, 2]"\nc,[3]\n'
    assert predicted(loaded(tmp_path, ("p.txt", "1,3\n1,2\n3\n"), corpus=corpus)) == ["1|3", "1|2", "3"]


@pytest.mark.parametrize(
    "rows",
    [[("体育", "足球比赛"), ("财经", "股市大涨")], [("lost card", "i lost it today"), ("top up", "add some money")]],
)
def test_the_shorter_of_two_columns_is_the_label(tmp_path, rows):
    for order in (1, -1):
        content = "".join("\t".join(row[::order]) + "\n" for row in rows)
        assert gold(loaded(tmp_path, corpus=("c.txt", content))) == [label for label, _text in rows]


def test_a_short_row_is_padded_and_reported(tmp_path):
    result = loaded(tmp_path, "id,label,prediction\n1,a\n2,b,b\n")
    assert predicted(result) == ["", "b"]
    assert "line 2" in findings(result)["short-rows"].text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.txt", "sport\tlate goal\nfinance\trates fall\nsport\tcup final\n"),
        ("c.tsv", "late goal\tsport\nrates fall\tfinance\ncup final\tsport\n"),
        ("c.txt", "7\tsport\n8\tfinance\n9\tsport\n"),
        ("c.txt", "d1\tlate goal\tsport\nd2\trates fall\tfinance\nd3\tcup final\tsport\n"),
        ("c.csv", 'sport,"late, late goal"\nfinance,rates fall\nsport,cup final\n'),
        ("c.csv", "1,sport\n2,finance\n3,sport\n"),
        ("c.txt", "sport\nfinance\nsport\n"),
        ("c.csv", "sport\nfinance\nsport"),
        ("c.txt", "My corpus\n\nlabel\nsport\nfinance\nsport\n"),
        ("c.txt", "My corpus\t\n\nsport\tlate goal\nfinance\trates fall\nsport\tcup final\n"),
        ("c.txt", "标签\nsport\nfinance\nsport\n\n"),
    ],
)
def test_lines_without_a_header(tmp_path, name, content):
    result = loaded(tmp_path, corpus=(name, content))
    assert gold(result) == ["sport", "finance", "sport"]
    assert not findings(result)


@pytest.mark.parametrize(
    "labels", [["topic", "other", "topic"], ["True", "False"], ["a(e1,e2)", "b(e2,e1)"], ["Y", "N"]]
)
def test_a_first_label_is_no_header(tmp_path, labels):
    assert gold(loaded(tmp_path, corpus=("c.txt", "\n".join(labels)))) == labels
    assert (
        gold(
            loaded(tmp_path, corpus=("c.txt", "".join(f"{label}\tsome text {at}\n" for at, label in enumerate(labels))))
        )
        == labels
    )


def test_an_unknown_header_is_no_document(tmp_path):
    content = "Kategorie\tInhalt\n" + "".join(f"{'ab'[at % 2]}\tText {at}\n" for at in range(30))
    assert gold(loaded(tmp_path, corpus=content)) == ["a", "b"] * 15


def test_two_columns_of_labels_without_a_header_are_asked_about(tmp_path):
    content = ("c.txt", "a\ta\na\tb\nb\tb\nb\tb\n")
    assert refusal(tmp_path, content).question.option == "gold"
    assert predicted(loaded(tmp_path, content, gold="#1", predicted=("#2",))) == list("abbb")


@pytest.mark.parametrize(
    "matrix",
    [
        "0.2\t0.8\n0.9\t0.1\n0\t1\n0.6\t0.4\n",
        "2.0e-01 8.0e-01\n9.0e-01 1.0e-01\n0.0e+00 1.0e+00\n6.0e-01 4.0e-01\n",
        "0.2,0.8\n0.9,0.1\n0,1\n0.6,0.4\n",
        "0,2;0,8\n0,9;0,1\n0;1\n0,6;0,4\n",
        "0,1\n0.2,0.8\n0.9,0.1\n0,1\n0.6,0.4\n",
        ",0,1\n0,0.2,0.8\n1,0.9,0.1\n2,0,1\n3,0.6,0.4\n",
        "[[0.2, 0.8], [0.9, 0.1], [0, 1], [0.6, 0.4]]",
    ],
)
def test_a_bare_matrix_takes_its_classes_from_the_list(tmp_path, matrix):
    assert "--classes" in str(refusal(tmp_path, ("m.txt", matrix), corpus=GOLD))
    result = loaded(tmp_path, ("m.txt", matrix), corpus=GOLD, classes=("finance", "sport"))
    assert scores(result) == {"finance": [0.2, 0.9, 0, 0.6], "sport": [0.8, 0.1, 1, 0.4]}


def test_broken_bytes_are_marked_in_a_text_and_refused_in_a_label_or_id(tmp_path):
    result = loaded(tmp_path, corpus=b"label,text\na,fine\nb,bro\xffken\n", encoding="utf-8")
    assert texts(result)[1] == "bro\ufffdken"
    assert findings(result)["undecodable-bytes"].documents.find().tolist() == [1]
    for content in (b"id,label\n1,a\n2,b\xff\n", b"id,label\n1,a\n2\xff,b\n"):
        assert "line 3" in str(refusal(tmp_path, corpus=content, encoding="utf-8"))
    assert "klingon" in str(refusal(tmp_path, corpus=GOLD, encoding="klingon"))


@pytest.mark.parametrize(("limit", "most"), [("DOCUMENTS", 2), ("CLASSES", 1), ("SCORES", 5), ("BYTES", 100)])
def test_limits(tmp_path, monkeypatch, limit, most):
    monkeypatch.setattr(getattr(limits, limit), "most", most)
    assert "the most that Evenpoint reads" in str(refusal(tmp_path, ("p.csv.gz", gzip.compress(CLEAN.encode()))))


def test_paths_that_cannot_be_read(tmp_path):
    assert "does not exist" in str(refusal(tmp_path, tmp_path / "absent.csv"))
    assert "no documents" in str(refusal(tmp_path, corpus=tmp_path))
    write(tmp_path, "c/a/1.txt", "one")
    link = tmp_path / "c/a/again"
    with suppress(OSError):
        link.symlink_to(tmp_path / "c", target_is_directory=True)
    if not link.is_symlink():
        pytest.skip("no symbolic links here")
    assert "link" in str(refusal(tmp_path, corpus=tmp_path / "c"))


def test_comments_above_lines_without_a_header(tmp_path):
    content = "# Exported: today\n# Source: news\nsport\tlate goal\n#1\trates fall\nsport\tcup final\n"
    assert gold(loaded(tmp_path, corpus=("c.txt", content))) == ["sport", "#1", "sport"]


def test_a_code_fence_around_lines_without_a_header(tmp_path):
    content = "```tsv\nsport\tlate goal\nfinance\trates fall\nsport\tcup final\n```\n"
    assert gold(loaded(tmp_path, corpus=("c.txt", content))) == ["sport", "finance", "sport"]


@pytest.mark.parametrize("between", ["，", "_!_", " "])
def test_a_label_is_found_behind_any_separator(tmp_path, between):
    lines = ("gold.txt", "".join(f"第{number}条新闻{between}{'体财'[number % 2]}\n" for number in range(30)))
    result = loaded(tmp_path, corpus=lines)
    assert (gold(result), texts(result)[1]) == (["体", "财"] * 15, "第1条新闻")
