"""Encodings: what is certain is read, a guess is asked about, and the answer leads to the right reading."""

import io
import zipfile
import zlib

import pytest

from loaded import findings, gold, loaded, predicted, refusal, texts, write

NEWS = "label,text\n" + "体育,主队在最后一分钟进球获胜\n财经,股票市场今天大幅上涨\n" * 20
FRENCH = "label,text\n" + "négatif,un film très décevant\npositif,une réussite à voir\n" * 20
RUSSIAN = "label,text\n" + "спорт,матч закончился вничью\nфинансы,акции резко выросли\n" * 20
UNCERTAIN = {
    "a stray byte in UTF-8": (FRENCH.encode() + b"positif,bien\xff\n", "utf-8", ("négatif", "positif")),
    "a cut character in GBK": ((NEWS + "体育,比赛").encode("gbk")[:-1] + b"\n", "gb18030", ("体育", "财经")),
    "Windows-1251": (RUSSIAN.encode("cp1251"), "cp1251", ("спорт", "финансы")),
    "Windows-1252 in a label": (FRENCH.encode("cp1252"), "cp1252", ("négatif", "positif")),
}


@pytest.mark.parametrize("case", UNCERTAIN)
def test_a_guess_is_asked_about_with_a_preview(tmp_path, case):
    content, encoding, classes = UNCERTAIN[case]
    asked = refusal(tmp_path, corpus=content)
    assert asked.question.choices[:2] == ("utf-8", "gb18030") and encoding in asked.question.choices
    assert classes[0] in asked.cause and "--encoding" in str(asked)
    assert loaded(tmp_path, corpus=content, encoding=encoding).classes == classes


def test_windows_1252_passes_where_only_texts_depend_on_it(tmp_path):
    content = FRENCH.replace("négatif", "bad").encode("cp1252")
    assert texts(loaded(tmp_path, corpus=content))[0] == "un film très décevant"


def test_big5_is_read(tmp_path):
    content = "label,text\n" + "體育,今天的比賽以平局結束\n財經,股票市場大幅下跌\n" * 20
    assert set(loaded(tmp_path, corpus=content.encode("big5")).classes) == {"體育", "財經"}


def test_a_label_far_below_plain_ascii_is_never_garbled(tmp_path):
    content = ("label,text\n" + "a,plain text\n" * 20_000 + "体育,主队获胜\n").encode("gbk")
    assert refusal(tmp_path, corpus=content).question.choices[:2] == ("utf-8", "gb18030")
    assert loaded(tmp_path, corpus=content, encoding="gbk").classes == ("a", "体育")


def test_a_chosen_encoding_spares_the_files_in_unicode(tmp_path):
    result = loaded(tmp_path, ("p.txt", "体育\n财经\n" * 20), corpus=NEWS.encode("gbk"), encoding="gb18030")
    assert predicted(result) == gold(result) == ["体育", "财经"] * 20


def test_a_replacement_character_in_a_valid_file_is_a_character(tmp_path):
    result = loaded(tmp_path, corpus="id,label,text\n1\ufffd,a\ufffd,half \ufffd word\n2,b,fine\n")
    assert gold(result) == ["a\ufffd", "b"] and "undecodable-bytes" not in findings(result)


def test_each_file_of_a_corpus_answers_for_its_own_bytes(tmp_path):
    write(tmp_path, "c/train.csv", "label,text\na,written \ufffd\n")
    write(tmp_path, "c/test.csv", b"label,text\na,fine\nb,bro\xffken\n")
    result = loaded(tmp_path, corpus=tmp_path / "c", encoding="utf-8")
    assert findings(result)["undecodable-bytes"].documents.find().tolist() == [2]


def test_class_folders_ask_too(tmp_path):
    story = "Матч закончился вничью, а акции резко выросли. " * 9
    for name in "ab":
        write(tmp_path, f"c/{name}/{name}.txt", story.encode("cp1251"))
    assert "Windows-1251" in refusal(tmp_path, corpus=tmp_path / "c").cause
    assert texts(loaded(tmp_path, corpus=tmp_path / "c", encoding="cp1251")) == [story] * 2


def packed_on_windows(names, encoding, unicode_field=False):
    """`zipfile` writes no local encoding, so each name goes in as a placeholder of its length."""
    data, raw = io.BytesIO(), {f"<{at}>".ljust(len(n.encode(encoding)), "_"): n for at, n in enumerate(names)}
    with zipfile.ZipFile(data, "w") as archive:
        for placeholder, name in raw.items():
            member = zipfile.ZipInfo(placeholder)
            field = b"\1" + zlib.crc32(name.encode(encoding)).to_bytes(4, "little") + name.encode()
            member.extra = b"up" + len(field).to_bytes(2, "little") + field if unicode_field else b""
            archive.writestr(member, "" if name.endswith("\\") else f"第 {placeholder[1]} 篇")
    content = data.getvalue()
    for placeholder, name in raw.items():
        content = content.replace(placeholder.encode(), name.encode(encoding))
    return "c.zip", content


def test_names_in_a_windows_archive(tmp_path):
    names = ["спорт\\", "спорт\\матч.txt", "финансы\\акции.txt"]
    assert gold(loaded(tmp_path, corpus=packed_on_windows(names, "cp866", unicode_field=True))) == ["спорт", "финансы"]
    assert refusal(tmp_path, corpus=packed_on_windows(names, "cp866")).question.option == "encoding"
    result = loaded(tmp_path, corpus=packed_on_windows(names, "cp866"), encoding="cp866")
    assert (gold(result), texts(result)) == (["спорт", "финансы"], ["第 1 篇", "第 2 篇"])
    # In Big5, the second byte of 功 is a backslash.
    both = packed_on_windows(["成功\\1.txt", "失敗\\2.txt"], "big5")
    assert set(loaded(tmp_path, corpus=both, encoding="big5").classes) == {"成功", "失敗"}
