from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import evenpoint
from desk_data import corpus_of, evaluation_of
from evenpoint.analysis import checkup
from evenpoint.analysis.weak_slices import binomial_tail, find_slices
from evenpoint.review.estimate import outlook_in_words, revise_chances, worth_checking
from evenpoint.text.differences import mark_differences
from evenpoint.text.features import most_similar
from evenpoint.text.telling import Background, spans_for
from topical import topical_texts

NAMES = np.array(["money", "school", "sport"])


def frame_of(documents, **options):
    texts, truth = topical_texts(documents, **options)
    return pd.DataFrame({"text": texts, "label": NAMES[truth]})


def other_than(labels):
    return labels.map(dict(zip(NAMES, np.roll(NAMES, 1), strict=True)))


def codes(results):
    return [finding["code"] for finding in results.json["findings"]]


def test_telling_words_are_whole_words_in_either_script():
    texts, truth = topical_texts(120, chinese=True)
    texts = [
        f"{text[:8]}图书馆的{text[8:]}, the Top-up" if code == 0 else text
        for text, code in zip(texts, truth, strict=True)
    ]
    words = Background(corpus_of(map(str, truth), texts).texts, np.arange(120)).telling_words(
        np.flatnonzero(truth == 0), 2
    )
    assert sorted(words) == ["the top up", "图书馆"]


def test_the_words_for_a_class_are_marked_in_the_text_as_written():
    texts = ["ﬁne, a ＲＥＦＵＮＤ for the 退款!", *["refund one 退款", "goal one 进球"] * 20]
    corpus = corpus_of(["sport", *["money", "sport"] * 20], texts)
    assert [texts[0][start:end] for start, end in spans_for(corpus, 0, 0)] == ["ＲＥＦＵＮＤ", "退款"]
    assert spans_for(corpus, 0, 1, against=0) == []


def test_similar_documents_come_closest_first():
    texts = corpus_of("aaaaa", ["my card is lost", "lost card", "my card is lost again", "other words", "other"]).texts
    assert most_similar(texts, 0, np.ones(5, dtype=bool)).tolist() == [2, 1]
    assert most_similar(texts, 0, np.arange(5) != 2).tolist() == [1]


def test_differences_are_marked():
    assert mark_differences("I lost my card.", "I have lost my cards") == (
        "I lost my [card.]",
        "I [have] lost my [cards]",
    )
    assert mark_differences("中国经济研究", "我国经济研究") == ("[中]国经济研究", "[我]国经济研究")
    one, other = mark_differences("far " * 99 + "one" + " end" * 99, "far " * 99 + "two" + " end" * 99)
    assert (one[0], one[-1], one.count("["), one.replace("one", "two")) == ("…", "…", 1, other)


def test_the_binomial_tail_is_a_close_upper_bound():
    hits, trials, rate = np.array([5.0, 12, 40, 300]), np.array([5, 30, 100, 2000]), 0.1
    exact = binom.sf(hits - 1, trials, rate)
    assert (ratio := binomial_tail(hits, trials, trials * rate) / exact).min() >= 1 - 1e-9
    assert ratio.max() < 1.1


def test_errors_at_random_or_by_class_make_no_weak_slice():
    texts, truth = topical_texts(600)
    corpus = replace(corpus_of(NAMES[truth], texts), columns={"batch": pd.Series(np.arange(600) % 7).astype("str")})
    evaluation, chance = evaluation_of(corpus), np.array([0.02, 0.1, 0.6])[truth]
    failures = (np.random.default_rng(seed).random(600) < chance for seed in range(40))
    assert sum(bool(find_slices(evaluation, failed, corpus.gold, in_texts=True)) for failed in failures) <= 2


def test_a_word_and_a_column_value_behind_the_errors_are_found_and_can_be_filtered_by():
    data, random = frame_of(900), np.random.default_rng(1)
    data.loc[:79, "text"] = data["text"].str[:-5] + " Waco"
    data["source"] = random.choice(["web", "mail", "scan ned"], 900, p=[0.5, 0.4, 0.1])
    wrong = random.random(900) < np.where((data.index < 80) | (data["source"] == "scan ned"), 0.7, 0.05)
    data["prediction"] = data["label"].mask(wrong, other_than(data["label"]))
    model = evenpoint.evaluate(data, explain=True).json["models"][0]
    assert {each["where"] for each in model["weak_slices"]} == {"text~waco", "source=scan ned"}
    for each in model["weak_slices"]:
        filtered = evenpoint.evaluate(data, where=[each["where"]]).json["models"][0]
        assert (filtered["documents"], filtered["accuracy"]) == (each["documents"], pytest.approx(each["accuracy"]))
    assert [cell["words"][0] for cell in model["confusion_words"]] == ["waco"] * 3


def test_near_leaks_are_counted_and_the_score_without_them_is_given(tmp_path):
    data = frame_of(60, words=20).assign(split=["train"] * 40 + ["test"] * 20)
    data.loc[40:43, "text"] = [data["text"][0], *(data["text"][1:4].str.upper() + " ok")]
    test = data[40:].assign(prediction=data["label"].where(data.index < 52, other_than(data["label"])))
    results = evenpoint.evaluate(
        test[["text", "prediction"]].assign(id=test.index), corpus=data.assign(id=data.index), metric="accuracy"
    )
    assert (results.json["corpus"]["leaked"], results.json["corpus"]["near_leaked"]) == (1, 4)
    assert results.json["models"][0]["without_leaks"] == {"documents": 16, "metric": "accuracy", "value": 0.5}
    assert "near-duplicates-across-splits" in codes(results)
    results.save(tmp_path / "tables")
    table = tmp_path / "tables" / "dataset" / "near-duplicates.csv"
    assert sorted(pd.read_csv(table).iloc[:, :3].to_numpy().tolist()) == [[40 + at, at, "leaked"] for at in range(4)]


def test_a_large_corpus_waits_to_be_asked_and_says_so(monkeypatch):
    monkeypatch.setattr(checkup, "UNASKED_CHARACTERS", 100)
    unasked, asked = (evenpoint.evaluate(corpus=frame_of(30), explain=explain) for explain in (False, True))
    assert (unasked.json["corpus"]["near_leaked"], codes(unasked)) == (None, ["texts-not-searched"])
    assert (asked.json["corpus"]["near_leaked"], codes(asked)) == (0, [])


def test_a_careless_annotator_and_a_class_that_is_really_two_are_found():
    data, random = frame_of(900), np.random.default_rng(2)
    data["annotator"] = random.choice(list("ABCD"), 900)
    careless = random.random(900) < np.where(data["annotator"] == "C", 0.25, 0.01)
    data["label"] = data["label"].mask(careless, other_than(data["label"]))
    results = evenpoint.evaluate(corpus=data, explain=True)
    assert [pile["where"] for pile in results.json["corpus"]["wrong_label_piles"]] == ["annotator=C"]
    assert results.json["corpus"]["estimated_wrong"] == pytest.approx(careless.sum(), rel=0.25)
    assert "wrong-labels-pile-up" in codes(results)
    data = frame_of(600)
    data.loc[(data["label"] == "sport") & (data.index % 2 == 0), "label"] = "games"
    (overlap,) = evenpoint.evaluate(corpus=data, explain=True).json["corpus"]["overlaps"]
    assert overlap["classes"] == ["games", "sport"]
    assert len(overlap["shared_words"]) == 4


def test_wrong_labels_are_found_from_the_corpus_alone_but_a_tiny_class_is_not_wrong():
    data = frame_of(400)
    data.loc[:19, "label"] = other_than(data["label"])
    data.loc[400] = "quite another matter", "weather"
    found = evenpoint.suspects(corpus=data, top=20)
    assert np.isin(found["id"].astype(int), np.arange(1, 21)).mean() >= 0.9
    assert "401" not in found["id"].tolist()
    assert found["reason"][0].startswith("Evenpoint's own model")


@pytest.mark.parametrize("odds", [0.2, 1, 8])
def test_decisions_correct_the_estimate(odds):
    chances = np.geomspace(0.95, 0.002, 2000)
    true = odds * chances / (odds * chances + 1 - chances)
    wrong, nothing = np.random.default_rng(0).random(2000) < true, np.zeros(2000, dtype=bool)
    assert revise_chances(chances, nothing, nothing) == pytest.approx(chances)
    assert revise_chances(chances, np.arange(2000) < 300, wrong).sum() == pytest.approx(true.sum(), rel=0.3)


def test_the_queue_says_when_to_stop():
    chances, first = np.array([0.9, 0.8, 0.3, 0.1]), np.arange(4) < 3
    assert outlook_in_words(chances, first & False, first & False).startswith("About 2 labels are wrong")
    assert worth_checking(chances, first & False, first & False) == 3
    assert "You can stop here" in outlook_in_words(chances, first, first & False)


def test_a_confidence_column_is_called_what_it_is():
    data = pd.DataFrame({"label": list("abcabc"), "prediction": list("abcabb"), "confidence": np.linspace(0.5, 0.9, 6)})
    (text,) = (each["text"] for each in evenpoint.evaluate(data).json["findings"] if each["code"] == "partial-scores")
    assert "only for its top class" in text


def test_one_kept_label_changes_the_estimate_little():
    chances, first = np.geomspace(0.99, 0.01, 500), np.arange(500) < 1
    assert revise_chances(chances, first, first & False).sum() > 0.8 * chances.sum()


def test_the_first_page_of_a_corpus_alone_sends_the_reader_to_the_audit():
    corpus = pd.DataFrame({"text": ["a red fox", "a red fox", "blue sea", "green hill"], "label": list("xxyy")})
    summary = str(evenpoint.evaluate(corpus=corpus))
    assert "that the audit lists: duplicates (2)." in summary
    assert ("No problem found" in summary, "No other problem found" in summary) == (False, True)
    assert "audit lists" not in str(evenpoint.evaluate({"m": list("xxyy")}, corpus=corpus))
