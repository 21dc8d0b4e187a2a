"""Corpora in the shapes that their makers give them, each against the labels and texts that went in."""

import json
from collections import Counter

import numpy as np
import pytest

from evenpoint.base.errors import Refusal
from evenpoint.data.inputs import InputFile, Inputs, Reading
from evenpoint.joining.loading import load, with_files
from evenpoint.readers.formats.class_list import class_names_in
from loaded import findings, inputs_of, loaded, predicted, refusal, write

CLASSES = ("sport", "money", "school")
LABELS = [CLASSES[number * number % 7 % 3] for number in range(24)]
WORDS = "amber brook cedar delta ember fjord grove heath inlet jetty knoll ledge".split()  # noqa: SIM905
TEXTS = [f"The {WORDS[n % 12]} was seen{', again,' * (n % 3)} near {WORDS[n // 2]}{n}" for n in range(24)]
ROWS = list(zip(range(24), LABELS, TEXTS, strict=True))


def lines(form, rows=ROWS):
    return "".join(
        form.format(n=n, label=label, text=text, code=CLASSES.index(label)) + "\n" for n, label, text in rows
    )


def opened(tmp_path, files, **options):
    """One file, or a folder of several."""
    paths = [write(tmp_path, f"c/{name}", content) for name, content in files.items()]
    return loaded(tmp_path, corpus=paths[0] if len(paths) == 1 else tmp_path / "c", **options)


def documents(corpus):
    labels = ["|".join(corpus.classes[code] for code in corpus.gold.of(row)) for row in range(len(corpus))]
    return list(zip(labels, corpus.texts.take(np.arange(len(corpus))), strict=True))


def halves(train, test, form, header=""):
    return {train: header + lines(form, ROWS[:12]), test: header + lines(form, ROWS[12:])}


def of_class(name):
    return [row for row in ROWS if row[1] == name]


SHAPES = {
    "label, space, text": {"a.txt": lines("{label} {text}")},
    "text, at, label": {"a.txt": lines("{text}@{label}")},
    "text with commas, then label": {"a.txt": lines("{text},{label}")},
    "id, label, text with commas": {"a.txt": lines("{n},{label},{text}")},
    "the same under a header": {"a.csv": "id,label,text\n" + lines("{n},{label},{text}")},
    "a code and its name": {"a.txt": lines("9{n}_!_10{code}_!_{label}_!_{text}")},
    "three bars": {"a.txt": "text|||label\n" + lines("{text}|||{label}")},
    "header typed with spaces": {"a.tsv": "text    label\n" + lines("{text}\t{label}")},
    "unknown header": {"a.tsv": "题目\t学科类别\t来源\n" + lines("{text}\t{label}\tweb{code}")},
    "a final label beside votes": {
        "a.tsv": "text\trater1\trater2\tfinal_label\n" + lines("{text}\t0\t1\t{label}"),
    },
    "splits without headers": halves("train.txt", "test.txt", "{text}\t{label}"),
    "training and development in one": halves("a_train_val.txt", "a_test.txt", "{text}\t{label}"),
    "splits with other headers": {
        "train.tsv": "text\tLabel\n" + lines("{text}\t{label}", ROWS[:12]),
        "test.tsv": "text\tClass labels\n" + lines("{text}\t{label}", ROWS[12:]),
    },
    "ids under a name for texts": {"a.tsv": "article\twords\tlabel\n" + lines("X{n}\t{text}\t{label}")},
    "splits as folders": halves("train/part-0.tsv", "test/part-0.tsv", "{text}\t{label}"),
    "folds": halves("fold0.tsv", "fold1.tsv", "{text}\t{label}", "text\tlabel\n"),
    "a smaller copy beside": halves("train.txt", "test.txt", "{text}\t{label}") | {"train_small.txt": "x y\tsport\n"},
    "texts beside labels": halves("train/seq.in", "test/seq.in", "{text}")
    | halves("train/label", "test/label", "{label}"),
    "a file per class": {f"news.{name}": lines("{text}", of_class(name) * 3) for name in CLASSES},
    "a file per class, under one header": {f"{c}.txt": "Posts\n" + lines("{text}", of_class(c) * 3) for c in CLASSES},
    "a table per class": {f"{n}.tsv": "text\tlabel\n" + lines("{text}\t{label}", of_class(n)) for n in CLASSES},
    "documents that a table lists": {f"docs/{n}.txt": text for n, _label, text in ROWS}
    | {"index.csv": "file,label\n" + lines("{n}.txt,{label}")},
    "classes in the documents' names": {f"{label}.{n}.txt": text for n, label, text in ROWS},
    "JSON by split": {"a.json": json.dumps({"train": [[t, c] for _n, c, t in ROWS], "val": [ROWS[0][:0:-1]]})},
    "JSON by class": {"a.json": json.dumps({name: [row[2] for row in of_class(name)] for name in CLASSES})},
    "JSON of examples": {
        "a.json": json.dumps({"intents": [{"tag": c, "patterns": [row[2] for row in of_class(c)]} for c in CLASSES]})
    },
    "chats to fine-tune on": {
        "a.jsonl": "\n".join(
            json.dumps({"messages": [{"role": "user", "content": t}, {"role": "assistant", "content": c}]})
            for _n, c, t in ROWS
        )
    },
    "chats with a system's turn": {
        "a.json": json.dumps(
            [{"id": n, "conversations": [{"value": said} for said in ("Classify", t, c)]} for n, c, t in ROWS]
        )
    },
    "JSON records by class": {"a.json": json.dumps({c: [{"text": row[2]} for row in of_class(c)] for c in CLASSES})},
    "JSON about the corpus": {
        "a.json": json.dumps(
            {"id": 1, "intents": [{"name": "a"}], "all": [{"text": t, "intent": c} for _n, c, t in ROWS]}
        )
    },
    "JSON with commas": {"a.json": "".join(json.dumps({"text": t, "label": c}) + ",\n" for _n, c, t in ROWS)},
    "printed by Python": {"a.txt": "\n".join(repr({"text": t, "label": c}) for _n, c, t in ROWS)},
    "texts in pieces": {
        f"{c}/train_{c}.json": json.dumps(
            {c: [{"data": [{"text": t[:4]}, {"text": t[4:], "entity": "e"}]} for _n, _c, t in of_class(c)]}, indent=1
        )
        for c in CLASSES
    },
    "a JSON object for each document": {f"{c}/{n}.json": json.dumps({"text": t, "pics": []}) for n, c, t in ROWS},
    "XML": {"a.xml": "<all>" + lines("<doc><ID>{n}</ID><body>{text}</body><label>{label}</label></doc>") + "</all>"},
    "XML in groups": {
        "a.xml": "".join(
            f'<category name="{c}">{lines("<s>{text}</s>", of_class(c))}</category>' for c in CLASSES
        ).join(("<?xml version='1.0'?><all>", "</all>"))
    },
    "XML without a root": {"a.txt": lines('<review id="{n}" label="{label}">\n\n{text}\n</review>')},
    "a label on the next line": {"a.txt": lines("{text}\n{label}\n")},
    "id, label and text between spaces": {"a.txt": lines("{n} {label} {text}")},
    "fastText with commas": {"a.txt": lines("__label__{label} , {text}")},
    "a header among the first rows": {
        "a.tsv": lines("{label}\t{text}", ROWS[:9]) + "label\ttext\n" + lines("{label}\t{text}", ROWS[9:])
    },
    "programs beside class folders": {f"{c}/{n}.txt": t for n, c, t in ROWS} | {"src/train.py": "print()"},
    "a header among the rows": {"a.tsv": lines("{label}\t{text}") + "label\ttext\n" + lines("{label}\t{text}")},
    "a long unknown header": {"a.tsv": "Sentence as it was posted by its writer\tKlasse\n" + lines("{text}\t{label}")},
    "a header of numbers": {"a.tsv": "0\t1\n" + lines("{text}\t{label}")},
    "a copy with its words apart": {"a.tsv": "".join(f"{c}\t{t}\t{t.replace(' ', '  ')}\n" for _n, c, t in ROWS)},
    "a text beside a list of its words": {
        "a.tsv": "post\ttext\tlabel\n" + "".join(f"{t}\t{t.split()}\t{c}\n" for _n, c, t in ROWS)
    },
    "JSON by split and class": {"a.json": json.dumps({"train": {c: [r[2] for r in of_class(c)] for c in CLASSES}})},
    "JSON of columns by split": {"a.json": json.dumps({s: {"text": TEXTS, "label": LABELS} for s in ("train", "dev")})},
    "JSON of named examples": {"a.json": json.dumps({c: {"examples": [r[2] for r in of_class(c)]} for c in CLASSES})},
    "JSON of each class's texts": {
        "a.json": json.dumps([{"intent": c, "text": [row[2] for row in of_class(c)]} for c in CLASSES])
    },
    "JSON of sentences and labels": {"a.json": json.dumps([{"sentences": TEXTS, "labels": LABELS}] * 2)},
    "JSON of lists of turns": {"a.json": json.dumps([[{"text": t, "label": c}] for _n, c, t in ROWS])},
    "JSON of rows by id": {"a.json": json.dumps({f"d{n}": [t, c] for n, c, t in ROWS})},
    "empty columns at the end": {"a.csv": "text;label;;;\n" + lines("{text};{label};;;")},
    "a header with a space": {"a.txt": "label text\n" + lines("{label} {text}")},
    "a copy with markup": {"a.tsv": lines("{text}\t{label}\t<slot>{text}</slot>")},
    "an unknown header, again": {"a.tsv": ("Couplets\tPoet\n" + lines("{text}\t{label}")) * 3},
    "a long header above dates": {
        "a.tsv": "Day\tWords\tOne of sport, money and school, as agreed by both of the coders.\n"
        + lines("2020-11-{n}\t{text}\t{label}")
    },
    "a time beside the text": {"a.tsv": lines("{label}\tMon Apr 06 22:{n}:45 PDT 2009\t{text}")},
    "a remark beside the text": {"a.tsv": "post\tlabel\tcomment\n" + lines("{text}\t{label}\t")},
    "splits with their columns swapped": {
        "myTrainData.tsv": lines("{text}\t{label}"),
        "myTestData.tsv": lines("{label}\t{text}"),
    },
    "long and short files in mixed formats": {
        "sport/a.txt": lines("{text}", of_class("sport") * 30),
        "sport/b.txt": lines("{text}", of_class("sport")[:2]),
        "money/a.tsv": "text\n" + lines("{text}", of_class("money")),
        "school/a.jsonl": "\n".join(json.dumps({"content": row[2]}) for row in of_class("school")),
    },
    "JSON in dialogues": {"a.json": json.dumps([{"turns": [{"text": t, "label": c}]} for _n, c, t in ROWS])},
}


@pytest.mark.parametrize("files", SHAPES.values(), ids=SHAPES)
def test_every_shape_gives_the_same_documents(tmp_path, files):
    corpus = opened(tmp_path, files).corpus
    assert set(documents(corpus)) == set(zip(LABELS, TEXTS, strict=True))
    assert not corpus.multi_label


@pytest.mark.parametrize(("typed", "between"), [("~", "~"), ("space", " "), ("tab", "\t"), ("分", "分"), (",", ",")])
def test_the_separator_can_be_named(tmp_path, typed, between):
    corpus = opened(tmp_path, {"a.txt": lines("{label}" + between + "{text}")}, separator=typed).corpus
    assert documents(corpus) == list(zip(LABELS, TEXTS, strict=True))


@pytest.mark.parametrize(
    "files",
    [
        {"a.txt": lines("{text}")},
        {"a.tsv": lines("d{n}\t{text}")},
        {"a.tsv": "text\tlabel\tbatch\n" + lines("{text}\t\tb{code}")},
        {"a.tsv": "text\tlabel\n" + lines("{text}\t-1")},
        {f"doc{n}.txt": text for n, _label, text in ROWS},
    ],
)
def test_texts_without_labels_open_for_labelling(tmp_path, files):
    result = opened(tmp_path, files)
    assert sorted(documents(result.corpus)) == sorted(("", text) for text in TEXTS)
    assert "no-labels" in findings(result)


def test_a_stray_tab_or_quote_in_a_text_moves_no_label(tmp_path):
    content = lines("{text}\t{label}") * 20 + '"Well,\tso it seems\tmoney\n' + lines("{text}\t{label}")
    assert documents(opened(tmp_path, {"a.txt": content}).corpus)[480] == ("money", '"Well,\tso it seems')


def test_unread_tables_are_named_and_subfolders_are_offered(tmp_path):
    files = halves("train.txt", "dev.txt", "{text}\t{label}") | {"eval.txt": lines("{text}\t{label}")}
    assert "eval.txt" in findings(opened(tmp_path / "one", files))["left-out"].text
    for task in ("raw", "clean"):
        for name, content in files.items():
            write(tmp_path, f"two/{task}/{name}", content)
    offered = refusal(tmp_path, corpus=tmp_path / "two").question.choices
    assert offered[:2] == ("clean/train.txt,clean/dev.txt", "raw/train.txt,raw/dev.txt")
    assert len(loaded(tmp_path, corpus=tmp_path / "two", only=offered[0]).corpus) == 24
    assert len(loaded(tmp_path, corpus=tmp_path / "two/raw").corpus) == 24


def test_texts_and_labels_of_different_lengths_are_refused(tmp_path):
    write(tmp_path, "c/train_text.txt", lines("{text}"))
    write(tmp_path, "c/train_labels.txt", lines("{label}", ROWS[1:]))
    assert "(24 rows)" in str(refusal(tmp_path, corpus=tmp_path / "c"))


def test_a_target_that_is_the_subject_is_asked_about(tmp_path):
    content = "text\ttarget\tjudged\n" + "".join(f"{t}\t{c}\t{('for', 'against')[n % 2]}\n" for n, c, t in ROWS)
    assert refusal(tmp_path, corpus=content).question.choices == ("target", "judged")


def test_minus_one_is_withheld_only_where_it_fills_a_split(tmp_path):
    train, test = "text\tlabel\n" + lines("{text}\t{code}"), "text\tlabel\n" + lines("{text}\t-1")
    corpus = opened(tmp_path, {"train.tsv": train, "test.tsv": test}).corpus
    assert (corpus.classes, corpus.labelled.sum()) == (("0", "1", "2"), 24)
    corpus = opened(tmp_path, {"train.tsv": train + "bad news\t-1\n", "test.tsv": test}).corpus
    assert (corpus.classes[0], corpus.labelled.sum()) == ("-1", 49)


def test_a_stray_cell_does_not_make_a_column_of_flags_vanish(tmp_path):
    table = "id,a,b,c\n" + "".join(f"{n},{n % 2},{1 - n % 2},0\n" for n in range(20))
    assert loaded(tmp_path, corpus=table + "20,0,0,１\n21,1E+00,0,0\n").classes == ("a", "b", "c")
    assert "line 22: “n/a”" in str(refusal(tmp_path, corpus=table + "20,n/a,0,1\n"))


def test_columns_of_flags(tmp_path):
    assert not loaded(tmp_path, corpus="id,a,b\n1,1,0\n2,0,1\n3,-1,-1\n").corpus.multi_label
    corpus = loaded(tmp_path, corpus="id,a,b\n1,1,1\n2,0,0\n3,-1,-1\n").corpus
    assert corpus.multi_label and corpus.labelled.tolist() == [True, True, False]
    corpus = opened(tmp_path, {"train.csv": "text,a,b\nx,1,1\ny,0,0\n", "test.csv": "text\nz\n"}).corpus
    assert corpus.labelled.tolist() == [True, True, False]


@pytest.mark.parametrize("answers", ["1\n2\n2\n", "0\n1\n1\n"])
def test_predictions_beside_a_corpus_that_counts_from_one(tmp_path, answers):
    result = loaded(tmp_path, "prediction\n" + answers, corpus="label\n1\n2\n3\n", classes=CLASSES)
    assert predicted(result) == ["sport", "money", "money"]


@pytest.mark.parametrize(
    "content",
    ['{"code": "10", "name": "a"}\n{"code": "12", "name": "b"}\n', '{"a": 10, "b": 12}', "code,name\n10,a\n12,b\n"],
)
def test_a_class_list_pairs_codes_with_names(tmp_path, content):
    classes = class_names_in(write(tmp_path, "names", content))
    assert predicted(loaded(tmp_path, "label,prediction\n10,12\n12,12\n", classes=classes)) == ["b", "b"]


@pytest.mark.parametrize(
    ("cells", "counts"),
    [
        (["[a, b]", "[c]"], {"a": 1, "b": 1, "c": 1}),
        (["a,a#x", "b,b#y", "a,a#x,b,b#y"], {"a": 2, "a#x": 2, "b": 2, "b#y": 2}),
        (["Arts, Culture", "Food, Drink", "Law"], {"Arts, Culture": 1, "Food, Drink": 1, "Law": 1}),
        (["[\"it's\", 'b']", "['b']"], {"it's": 1, "b": 2}),
    ],
)
def test_sets_of_labels(tmp_path, cells, counts):
    corpus = loaded(tmp_path, corpus="text\tlabel\n" + "".join(f"t\t{cell}\n" for cell in cells)).corpus
    assert Counter(corpus.classes[code] for code in corpus.gold.codes) == counts


def test_tags_of_words_are_no_set_of_labels(tmp_path):
    content = (
        "a.jsonl",
        '{"text": "x", "labels": [0, 0, 0, 1], "rude": 1}\n{"text": "y", "labels": [0, 0], "rude": 0}',
    )
    assert "rude" in refusal(tmp_path, corpus=content).question.choices
    assert loaded(tmp_path, corpus=content, gold="rude").classes == ("0", "1")


def test_answers_that_name_no_class_are_not_taken_for_the_texts(tmp_path):
    content = "true_label\toriginal\tmodel_output\n" + lines("{code}\t{text}\tNEUTRAL, as {text}")
    assert refusal(tmp_path, content).question.option in ("predicted", "mapping")


def test_predictions_for_another_column_lead_to_it(tmp_path):
    content = "aspect,polarity,prediction,polarity_correct\nfood,pos,food,1\nstaff,neg,staff,0\n"
    assert '--gold "aspect"' in str(refusal(tmp_path, content))
    assert predicted(loaded(tmp_path, content, gold="aspect")) == ["food", "staff"]


def test_figures_under_a_table_are_no_documents(tmp_path):
    result = loaded(tmp_path, "id,text,label,prediction\n1,x,1,1\n2,y,0,1\n3,z,0,0\n,,,\n,,Accuracy,0.67\n")
    assert predicted(result) == ["1", "1", "0"]


def test_scores_of_a_class_that_is_called_y(tmp_path):
    result = loaded(tmp_path, "id,x,y\n1,0.2,0.8\n2,0.7,0.3\n", corpus="id,label\n1,y\n2,x\n")
    assert len(result.models[0].scores.columns) == 2


PAIRS = [(TEXTS[n // 3], TEXTS[-n - 1], LABELS[n]) for n in range(24)]


def pairs(header, rows=PAIRS):
    return header + "".join("\t".join(row) + "\n" for row in rows)


@pytest.mark.parametrize("header", ["text_a text_b", "premise hypothesis", "句子1 句子2", "question sentence"])
def test_both_sentences_of_a_pair_are_its_text(tmp_path, header):
    result = loaded(tmp_path, corpus=("a.tsv", pairs(header.replace(" ", "\t") + "\tlabel\n")))
    assert not result.models
    assert result.corpus.texts.take(np.arange(24)) == [f"{first} ‖ {second}" for first, second, _label in PAIRS]


def test_pairs_are_joined_on_both_sentences(tmp_path):
    answers = ("p.tsv", pairs("sentence1\tsentence2\tprediction\n", PAIRS[::-1]))
    assert predicted(loaded(tmp_path, answers, corpus=("a.tsv", pairs("sentence1\tsentence2\tlabel\n")))) == LABELS


def test_a_reason_is_no_part_of_the_text(tmp_path):
    assert (
        loaded(tmp_path, corpus=("a.tsv", pairs("text\treason\tlabel\n"))).corpus.texts.take(np.arange(1)) == TEXTS[:1]
    )


def test_a_few_common_values_do_not_make_classes_of_the_rest(tmp_path):
    content = "text,label\n" + "".join(f"line {n},{6666 if n % 3 else 10000 + n}\n" for n in range(900))
    assert refusal(tmp_path, corpus=content).question.option == "exact_labels"
    assert len(loaded(tmp_path, corpus=content, exact_labels=True).classes) == 301


def test_two_versions_of_a_label_are_asked_about(tmp_path):
    content = "text,label0,label1\n" + "".join(f"line {n},{n % 2},{n % 3 % 2}\n" for n in range(24))
    assert refusal(tmp_path, corpus=content).question.choices == ("label0", "label1")
    assert not loaded(tmp_path, corpus=content, gold="label1").multi_label


def test_a_file_that_training_lacks_is_no_class(tmp_path):
    content = "sentence\tfine\n" + lines("{text}\t{label}")
    files = dict.fromkeys(["in_domain_train.tsv", "in_domain_dev.tsv", "out_of_domain_dev.tsv"], content)
    assert set(opened(tmp_path, files).classes) == set(CLASSES)


def test_rows_in_json_may_repeat_their_texts(tmp_path):
    rows = [[f"line number {n % 200}", CLASSES[n % 3]] for n in range(400)]
    assert set(opened(tmp_path, {"a.json": json.dumps(rows)}).classes) == set(CLASSES)


def test_terms_are_texts_where_nothing_else_is(tmp_path):
    terms = [first + second for first in WORDS[:8] for second in WORDS[:8]]
    content = "name,label\n" + "".join(f"{term},{n % 2}\n" for n, term in enumerate(terms))
    assert loaded(tmp_path, corpus=content).corpus.texts.take(np.arange(64)) == terms


def test_a_question_is_the_text_though_its_answer_is_longer(tmp_path):
    content = ("a.tsv", "Q\tA\tlabel\n" + lines("{text}\tIndeed, {text}\t{label}"))
    assert loaded(tmp_path, corpus=content).corpus.texts.take(np.arange(24)) == TEXTS


def test_rows_in_json_may_share_a_long_text(tmp_path):
    rows = [[CLASSES[n % 3], TEXTS[n // 2] * 4] for n in range(48)]
    assert set(opened(tmp_path, {"a.json": json.dumps(rows)}).classes) == set(CLASSES)


@pytest.mark.parametrize("form", [list, str])
def test_one_hot_lists_of_two_classes(tmp_path, form):
    rows = [{"text": "x", "label": form(hot)} for hot in ([0, 1], [1, 0], [0, 1])]
    gold = opened(tmp_path, {"a.json": json.dumps(rows)}).corpus
    assert [gold.classes[code] for code in gold.gold.codes] == ["1", "0", "1"]


def test_a_mark_in_every_text_under_a_header_parts_no_columns(tmp_path):
    content = "bert_input,pay_label\n" + lines('"job {n} [SEP] {text}",{label}')
    assert set(loaded(tmp_path, corpus=content).classes) == set(CLASSES)


@pytest.mark.parametrize(("spare", "offered"), [("", False), ("\tsource", True)])
def test_a_column_of_labels_is_suggested_only_where_there_is_one_left(tmp_path, spare, offered):
    content = ("a.tsv", f"id\ttext{spare}\n" + lines("{n}\t{text}" + "\t{label}" * offered))
    finding = load(inputs_of(tmp_path, corpus=content)).corpus.findings[0]
    assert ("--gold" in finding.text) == offered


def test_an_empty_column_of_labels_waits_to_be_filled(tmp_path):
    content = "text,label\n" + "".join(f"line {n},\n" for n in range(60))
    corpus = load(inputs_of(tmp_path, corpus=content)).corpus
    assert (len(corpus), corpus.classes) == (60, ())


def test_xml_keeps_the_bare_marks_in_its_texts(tmp_path):
    content = '<review label="a">\nR&D <3 &amp; <br> more\n</review>\n<review label="b">fine</review>\n'
    assert documents(opened(tmp_path, {"a.txt": content}).corpus) == [("a", "R&D <3 & <br> more"), ("b", "fine")]
    assert "not valid XML" in str(refusal(tmp_path, corpus=("a.xml", content.removesuffix("</review>\n"))))


def test_xml_declarations_are_no_documents_and_are_never_expanded(tmp_path):
    declared = '<!DOCTYPE all [\n<!ELEMENT all (review+)>\n<!ENTITY big "many words">\n]>\n'
    content = declared + '<all><review label="a">&big;</review><review label="b">fine</review></all>'
    assert documents(opened(tmp_path, {"a.xml": content}).corpus) == [("a", "&big;"), ("b", "fine")]


def test_a_numbered_list_among_files_per_class_is_no_class(tmp_path):
    for label in ("sport", "money", "travel"):
        (tmp_path / f"{label}.txt").write_text(lines(f"{{text}} on {label}"), encoding="utf-8")
    (tmp_path / "overview.txt").write_text("0:sport\n1:money\n2:travel\n" + "".join(f"{n}:x\n" for n in range(3, 30)))
    corpus = load(Inputs(InputFile(tmp_path))).corpus
    assert corpus.classes == ("money", "sport", "travel")
    assert any(finding.code == "left-out" and "overview.txt" in finding.text for finding in corpus.findings)


def test_surplus_fields_that_are_labels_are_no_part_of_the_text(tmp_path):
    content = lines("{text}\t{label}") * 2 + lines("{text}\tsport\tmoney", ROWS[:4])
    assert documents(opened(tmp_path, {"a.txt": content}).corpus)[47:49] == [ROWS[-1][1:], ("money|sport", TEXTS[0])]


def test_a_pair_without_a_header_may_repeat_its_first_sentence(tmp_path):
    corpus = opened(tmp_path, {"a.tsv": pairs("")}).corpus
    assert [finding.code for finding in corpus.findings] == ["texts-joined"]
    assert documents(corpus) == [(label, f"{first} ‖ {second}") for first, second, label in PAIRS]


def test_a_second_judgement_is_asked_about_and_other_columns_are_named(tmp_path):
    rows = "".join(f"{t}\t{c}\t{n % 2 == 0}\t{'xyz'[n % 3]}\t{t[::-1]}\n" for n, c, t in ROWS)
    content = "text\tsentiment\tsarcasm\tdialect\treply\n" + rows
    assert refusal(tmp_path, corpus=content).question.choices == ("sentiment", "sarcasm")
    unused = findings(loaded(tmp_path, corpus=content, gold="sarcasm"))["left-out"]
    assert "“sentiment”, “dialect” and “reply”" in unused.text


def test_the_files_of_a_folder_can_be_chosen(tmp_path):
    for name in ("Fake.tsv", "True.tsv", "old/all.tsv"):
        write(tmp_path, f"c/{name}", "text\tcategory\n" + lines("{text}\t{label}"))
    assert refusal(tmp_path, corpus=tmp_path / "c").question.choices == ("Fake.tsv", "True.tsv")
    assert len(loaded(tmp_path, corpus=tmp_path / "c", only="*.tsv").corpus) == 72
    assert loaded(tmp_path, corpus=tmp_path / "c", only="Fake.tsv, T*", gold="file").classes == ("Fake", "True")
    assert "“b.tsv”" in str(refusal(tmp_path, corpus=tmp_path / "c", only="old,b.tsv"))


def test_texts_that_lack_a_label_in_the_other_file_are_reported(tmp_path):
    files = {
        "data.tsv": "id\ttext\n" + lines("{n}\t{text}"),
        "gold.tsv": "id\tlabel\n" + lines("{n}\t{label}", ROWS[:1:-1]),
    }
    result = opened(tmp_path, files)
    assert documents(result.corpus) == [row[1:] for row in ROWS[:1:-1]]
    assert "(22 rows)" in findings(result)["left-out"].text


def test_labels_that_may_be_a_header_or_a_stand_in_are_reported(tmp_path):
    files = {"train.tsv": "A long title, for the texts.\tKlasse\n" + lines("{text}\t{label}") * 3}
    assert "--header yes" in findings(opened(tmp_path / "a", files))["label-guessed"].text
    files = {"train.tsv": lines("{text}\t{code}") * 2, "test.tsv": lines("{text}\t0")}
    assert "withheld" in findings(opened(tmp_path / "b", files))["label-guessed"].text


def test_xml_tags_that_are_classes_lose_no_document(tmp_path):
    corpus = opened(tmp_path, {"data.xml": lines("<{label}>{text}</{label}>")}).corpus
    assert documents(corpus) == [row[1:] for row in ROWS]


def test_older_work_keeps_the_files_that_it_had_of_a_folder(tmp_path):
    (tmp_path / "all.tsv").write_text(lines("{text}\t{label}") * 3, encoding="utf-8")
    (tmp_path / "test.tsv").write_text(lines("{text}\t{label}"), encoding="utf-8")
    with pytest.raises(Refusal, match="--only"):
        load(Inputs(InputFile(tmp_path)))
    assert len(load(Inputs(InputFile(tmp_path, Reading(as_in_version_2=True)))).corpus) == len(ROWS)


def test_a_stray_second_label_is_reported(tmp_path):
    rows = "".join(f"Text number {n} of the corpus\t{('good', 'bad')[n % 2]}\n" for n in range(200))
    result = opened(tmp_path, {"data.tsv": f"text\tlabel\n{rows}Hard to say\tgood, bad\n"})
    assert result.corpus.multi_label
    assert "are rare: 1." in findings(result)["label-guessed"].text


def test_lines_of_a_gold_label_and_a_prediction_are_no_sets(tmp_path):
    content = ("p.txt", lines("{code} 0"))
    assert refusal(tmp_path, content).question.option in ("gold", "predicted")
    assert set(predicted(loaded(tmp_path, content, gold="#1", predicted=("#2",)))) == {"0"}


def test_a_doubled_mark_after_the_label_may_part_sentences_too(tmp_path):
    content = "".join(f"{c}##{t}{'##More.' * (n % 4)}\n" for n, c, t in ROWS) + "sport##a\x1fb\n"
    found = documents(opened(tmp_path, {"a.txt": content}).corpus)
    assert (found[1], found[-1]) == ((LABELS[1], TEXTS[1] + "##More."), ("sport", "a b"))


def test_the_chosen_label_says_which_element_is_a_document(tmp_path):
    post = '<post id="{n}" emotion="{label}"><s emotion="e{code}">{text}</s><s emotion="none">And more.</s></post>'
    content = ("a.xml", lines(post))
    assert refusal(tmp_path, corpus=content).question.choices == ("emotion", "post.emotion")
    assert len(loaded(tmp_path, corpus=content, gold="emotion").corpus) == 48
    posts = loaded(tmp_path, corpus=content, gold="post.emotion").corpus
    assert documents(posts) == [(label, f"{text} And more.") for _n, label, text in ROWS]


def test_a_raw_form_of_the_predictions_is_left_out(tmp_path):
    result = loaded(tmp_path, "label,bert_prediction,bert_predicted_label\n" + lines("{label},{code} stars,sport"))
    assert set(predicted(result)) == {"sport"} and "bert_prediction" in findings(result)["left-out"].text


def test_splits_that_are_opened_together_are_one_corpus(tmp_path):
    files = halves("train.tsv", "test.tsv", "{text}\t{label}", "text\tlabel\n") | {"old.tsv": "text\tlabel\nx\ty\n"}
    inputs = with_files(Inputs(), [write(tmp_path, name, content) for name, content in files.items()][:2])
    assert not inputs.predictions and load(inputs).corpus.splits.value_counts().to_dict() == {"train": 12, "test": 12}


def test_measurements_are_no_classes(tmp_path):
    rows = "".join(f"line {n}\t{n % 40 / 72:.5f}\t{LABELS[n % 24]}\n" for n in range(200))
    for name in ("sentiment", "label"):
        assert "fine" in refusal(tmp_path, corpus=f"text\t{name}\tfine\n{rows}").question.choices


def test_texts_that_match_in_part_may_be_joined_by_row(tmp_path):
    corpus, answers = "text\tlabel\n" + lines("{text}\t{label}"), "text\tpred\n" + lines("{text:.31}\t{label}")
    assert refusal(tmp_path, answers, corpus=corpus).question.choices == ("row",)
    assert predicted(loaded(tmp_path, answers, corpus=corpus, join="row")) == LABELS


def test_a_large_table_beside_a_lone_test_split_is_asked_about(tmp_path):
    for name, rows in (("reviews.tsv", ROWS), ("test.tsv", ROWS[:9])):
        write(tmp_path, f"c/{name}", "text\tlabel\n" + lines("{text}\t{label}", rows))
    assert refusal(tmp_path, corpus=tmp_path / "c").question.option == "only"
    assert loaded(tmp_path, corpus=tmp_path / "c", only="*").corpus.split_names == ("train", "test")


def test_one_prediction_too_many_may_be_a_header(tmp_path):
    corpus, answers = "label\n" + lines("{code}"), ("p.txt", "0\n" + lines("{code}"))
    assert "--header yes" in str(refusal(tmp_path, answers, corpus=corpus))
    assert loaded(tmp_path, answers, corpus=corpus, header=True).models


@pytest.mark.parametrize(
    ("header", "cells", "listed", "labels"),
    [
        ("", "{yes}\t1\t{no}", "#1,#2,#3", ["#2|#3", "#1|#2"]),
        ("a\tb\tc\ttext\n", "{word}\tY\tN", "a, b,c", ["b", "a|b"]),
        ("label1\tlabel2\ttext\n", "x{yes}\t{second}", "label1,label2", ["x0", "x1|z"]),
    ],
)
def test_labels_in_several_columns(tmp_path, header, cells, listed, labels):
    rows = (cells.format(yes=n % 2, no=1 - n % 2, word="NY"[n % 2], second="z" * (n % 2)) for n in range(24))
    content = header + "".join(f"{row}\t{text}\n" for row, text in zip(rows, TEXTS, strict=True))
    assert documents(loaded(tmp_path, corpus=content, gold=listed).corpus)[:2] == list(zip(labels, TEXTS, strict=False))


def test_every_cell_may_hold_as_many_labels(tmp_path):
    cells = [",".join(f"{aspect}_{n >> aspect & 1}" for aspect in range(6)) for n in range(64)]
    assert len(loaded(tmp_path, corpus="text\tlabel\n" + "".join(f"t\t{cell}\n" for cell in cells)).classes) == 12
    corpus = loaded(tmp_path, corpus="text\tlabel\nx\t0 1 1\ny\t1 0 0\n").corpus
    assert [label for label, _text in documents(corpus)] == ["1|2", "0"]


def test_the_gold_column_is_the_one_named_like_the_predictions(tmp_path):
    content = "true_sentiment,true_risk,predicted_risk\n" + lines("s{code},{label},sport")
    assert set(loaded(tmp_path, content).classes) == set(CLASSES)


def test_a_folder_for_each_document(tmp_path):
    for n in range(60):
        write(tmp_path, f"c/{LABELS[n % 24]}/{n}/post.txt", f"post {n}")
        write(tmp_path, f"c/{LABELS[n % 24]}/{n}/replies.txt", "replies")
    assert refusal(tmp_path, corpus=tmp_path / "c").question.choices == ("*/post.txt", "*/replies.txt")
    corpus = loaded(tmp_path, corpus=tmp_path / "c", only="*/post.txt").corpus
    assert set(documents(corpus)) == {(LABELS[n % 24], f"post {n}") for n in range(60)}


@pytest.mark.parametrize(
    ("header", "form", "choices"),
    [
        ("text\tlabel\tverdict\n", "{text}\t0\t{label}", ("label", "verdict")),
        ("text\ttopic_name\tstars\n", "{text}\t{label}\t{n:b}", ("topic_name", "stars")),
        ("", "{text}\tall about {label}\t{n:b}", ("#2", "#3")),
    ],
)
def test_a_doubtful_column_of_labels_is_asked_about(tmp_path, header, form, choices):
    content = header + lines(form, [(n % 5, label, text) for n, label, text in ROWS]) * 3
    assert refusal(tmp_path, corpus=content).question.choices == choices


def test_short_files_whose_names_begin_with_a_number_are_classes(tmp_path):
    files = {f"{at}-{name}.txt": lines("{text}", of_class(name)[:5] * 2) for at, name in enumerate(CLASSES)}
    assert opened(tmp_path, files).classes == ("0-sport", "1-money", "2-school")
    more = {f"{name}.txt": lines("{text}") for name in "abc"} | {"short.txt": TEXTS[0], "empty.txt": ""}
    assert len(opened(tmp_path, more).classes) == 7
