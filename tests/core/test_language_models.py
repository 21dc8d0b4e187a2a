"""Language models' answers, and the files that their tools write."""

import csv
import io
import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.answers import accuracy_by_rule, unread_answers
from evenpoint.data.settings import Settings
from evenpoint.joining.loading import load
from loaded import findings, gold, inputs_of, loaded, predicted, refusal, scores

TOPICS = ("sport", "money", "school")


def answered(classes, *answers, column="response"):
    """Each class is the gold label of some document, whose answer is right. The given answers come first."""
    rows = [*((classes[0], answer) for answer in answers), *((name, name) for name in classes)]
    csv.writer(content := io.StringIO()).writerows([("label", column), *rows])
    return content.getvalue()


def lines(*records, name="out.jsonl"):
    return name, "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(
    ("classes", "answer", "read"),
    [
        (TOPICS, "**Money**.", "money"),
        (TOPICS, "money<|im_end|>", "money"),
        (TOPICS, "<think>sport? school?</think>\n\nmoney", "money"),
        (TOPICS, "sport or school, then</think>money", "money"),
        (TOPICS, "<think>It could well be about sport, but", ""),
        (TOPICS, "Sport comes up. Answer: school. Or no. **Final Answer:** money", "money"),
        (TOPICS, "Hardly school or sport, so $\\boxed{\\text{money}}$", "money"),
        (TOPICS, "Category: money\nReason: the school pays for sport", "money"),
        (TOPICS, '```json\n{"why": "a sport, at school", "topic": "Money"}\n```', "money"),
        (TOPICS, "{'result': {'topic': 'money', 'why': 'not a sport but a school", "money"),
        (TOPICS, "It isn't really about sport or school; I would say money.", "money"),
        (TOPICS, "It is not about sport, school or money at all.", ""),
        (TOPICS, "It is not sport, money fits it best.", "money"),
        (TOPICS, "It is not only about sport but about money too.", ""),
        (TOPICS, "This one is about transport and schooling.", ""),
        (TOPICS, "sport, money", ""),
        (TOPICS, "sport car", "sport car"),
        (("spam", "not spam"), "I would call this message not spam.", "not spam"),
        (("card_arrival", "card"), "The customer asks about card arrival.", "card_arrival"),
        (("C", "C++", "Go"), "The snippet is written in C++ for sure.", "C++"),
        (("A", "B", "C"), "A close reading shows a case for option B.", "B"),
        (("A", "B", "C"), "C) Sorafenib, though it is of no use against chronic hepatitis B in adults.", "C"),
        (("0", "1", "-1"), "With a confidence of 0.1 I rate it -1 today.", "-1"),
        (("体育", "财经", "教育"), "这条新闻不是体育或教育，而是财经新闻。", "财经"),
        (("体育", "财经", "教育"), "提到了体育和教育。\n类别：【财经】", "财经"),
        (("体育", "财经", "教育"), '{"理由": "提到体育", "类别": "\\u8d22\\u7ecf"}', "财经"),
        (("正面", "负面"), "这条评论表达了非常正面的情感。", "正面"),
        (("相关", "不相关"), "我认为这两句话是不相关的。", "不相关"),
        (("对", "错"), "对于这个问题，你的说法是错的。", "错"),
    ],
)
def test_what_an_answer_names(tmp_path, classes, answer, read):
    assert predicted(loaded(tmp_path, answered(classes, answer)))[0] == read


def test_a_classifier_s_labels_are_left_as_they_are(tmp_path):
    result = loaded(tmp_path, answered(TOPICS, "school sport and games", column="prediction"))
    assert (predicted(result)[0], result.models[0].answers) == ("school sport and games", None)
    assert predicted(loaded(tmp_path, answered(TOPICS, "money.", column="prediction")))[0] == "money"
    assert (
        predicted(loaded(tmp_path, answered(TOPICS, "money.", column="prediction"), exact_labels=True))[0] == "money."
    )


def test_the_rules_for_several_classes(tmp_path):
    several, none = "It could be sport, or perhaps money.", "I am sorry, I cannot tell."
    content = answered(TOPICS, several, none, several, "")
    analysis = Analysis(load(inputs_of(tmp_path, content)), Settings())
    answers = analysis.results[0].model.answers
    assert answers.counts() == {"one": 3, "several": 2, "none": 1}
    assert accuracy_by_rule(analysis.results[0]) == {"one": 3 / 7, "first": 5 / 7, "last": 3 / 7}
    assert [(text, rows.tolist()) for text, rows in answers.unread(5, False)] == [(several, [0, 2]), (none, [1])]
    assert "0.714 if the first" in unread_answers(analysis.results[0]).text
    assert predicted(loaded(tmp_path, content, answers="last"))[:2] == ["money", ""]
    assert predicted(loaded(tmp_path, content, mapping=((none, "school"),)))[:2] == ["", "school"]


def test_a_mapping_applies_to_the_answer_as_read(tmp_path):
    content = "label,response\nT,对。\nF,“错”\nF,我认为答案是：错\n"
    assert set(refusal(tmp_path, content).question.choices) == {"对", "错"}
    assert predicted(loaded(tmp_path, content, mapping=(("对", "T"), ("错", "F")))) == ["T", "F", "F"]


def test_gold_labels_that_are_written_as_answers(tmp_path):
    result = loaded(tmp_path, "label,prediction\n正确答案：A。,[正确答案]B<eoa>\n正确答案：B。,[正确答案]B<eoa>\n")
    assert (gold(result), predicted(result)) == (["A", "B"], ["B", "B"])
    assert gold(loaded(tmp_path, "label,prediction\ntag:a,tag:b\ntag:b,tag:b\n")) == ["tag:a", "tag:b"]


def test_every_class_named_counts_in_a_multi_label_task(tmp_path):
    content = 'label,response\nsport|money,"It is about money and sport, not school."\n'
    content += 'school,"[""school""]"\nsport,sport\nmoney,\n'
    assert predicted(loaded(tmp_path, content)) == ["money|sport", "school", "sport", ""]


def test_several_json_fields_of_classes_are_asked_about(tmp_path):
    content = answered(TOPICS, *['{"best": "sport", "second": "money"}'] * 4)
    assert refusal(tmp_path, content).question.choices == ("best", "second")
    assert predicted(loaded(tmp_path, content, answer_field="second"))[0] == "money"


def test_gpt_4_s_published_answers(real_data, tmp_path):
    folder = real_data / "llm" / "sib200"
    for corpus in (folder / "test.tsv", None):
        result = Analysis(load(inputs_of(tmp_path, folder / "gpt-4.tsv", corpus=corpus)), Settings()).results[0]
        assert [round(accuracy * 204) for accuracy in accuracy_by_rule(result).values()][:2] == [145, 165]


def chat(name, content):
    message = {"role": "assistant", "content": content}
    return {
        "id": "x",
        "custom_id": name,
        "error": None,
        "response": {"status_code": 200, "body": {"choices": [{"message": message}]}},
    }


def test_batch_output_with_failed_requests(tmp_path):
    call = chat("d", None)
    call["response"]["body"]["choices"][0]["message"]["tool_calls"] = [
        {"function": {"arguments": '{"topic": "sport"}'}}
    ]
    blocks = [{"type": "thinking", "thinking": "sport?"}, {"type": "text", "text": "school"}]
    batch = lines(
        {"custom_id": "b", "response": None, "error": {"code": "batch_expired", "message": "sport"}},
        {"custom_id": "a", "response": {"status_code": 429, "body": {"error": {"message": "money"}}}, "error": None},
        {"custom_id": "c", "result": {"type": "succeeded", "message": {"content": blocks}}},
        call,
        chat("a", "Money."),
    )
    corpus = "id,label\na,money\nb,sport\nc,school\nd,money\n"
    result = loaded(tmp_path, batch, corpus=corpus)
    assert predicted(result) == ["money", "", "school", "sport"] and "empty-predictions" in findings(result)
    assert loaded(tmp_path, batch, corpus=corpus, missing="skip").rows.tolist() == [0, 2, 3]


def test_answers_in_several_blocks(tmp_path):
    def message(text, **more):
        return {"type": "message", "content": [{"type": "output_text", "text": text}], **more}

    pieces = [{"type": "text", "text": text} for text in ("Not sport. ", "Answer: mon", "ey")]
    call = [{"type": "text", "text": "money?"}, {"type": "tool_use", "name": "say", "input": {"topic": "sport"}}]
    reasoning = {"type": "reasoning", "content": [{"type": "reasoning_text", "text": "sport"}]}
    output = [reasoning, message("money?", phase="commentary"), message("school")]
    batch = lines(
        {"custom_id": "a", "result": {"type": "succeeded", "message": {"type": "message", "content": pieces}}},
        {"custom_id": "b", "result": {"type": "succeeded", "message": {"type": "message", "content": call}}},
        {"custom_id": "c", "response": {"body": {"error": None, "text": {"format": {}}, "output": output}}},
        {"custom_id": "d", "result": {"type": "errored", "error": {"error": {"message": "sport"}}}},
    )
    result = loaded(tmp_path, batch, corpus="id,label\na,money\nb,sport\nc,school\nd,money\n")
    assert predicted(result) == ["money", "sport", "school", ""]


def test_a_batch_joins_by_row_only_where_its_ids_number_the_rows(tmp_path):
    batch = lines(*(chat(f"request-{at}", TOPICS[at % 3]) for at in (10, *range(1, 10))))
    labels = [TOPICS[at % 3] for at in range(1, 11)]
    assert predicted(loaded(tmp_path, batch, corpus="label\n" + "\n".join(labels))) == labels
    batch = lines(chat("task-7", "money"), chat("task-3", "sport"))
    assert predicted(loaded(tmp_path, batch, corpus="id,label\n3,sport\n7,money\n")) == ["sport", "money"]
    assert "no order" in refusal(tmp_path, batch, corpus="label\nsport\nmoney\n").cause


def test_llama_factory(tmp_path):
    taught = ("体育\n", "<think>\n\n</think>\n\n类别：财经<|im_end|>\n", '{"类别": "体育"}')
    said = ("体育", "这是体育新闻，不是财经新闻。", "财经。")
    records = (
        {"prompt": f"user\n请把这条新闻分为体育或财经：第{at}条\nassistant\n", "predict": answer, "label": label}
        for at, (answer, label) in enumerate(zip(said, taught, strict=True))
    )
    result = loaded(tmp_path, lines(*records, name="generated_predictions.jsonl"))
    assert (gold(result), predicted(result)) == (["体育", "财经", "体育"], ["体育", "体育", "财经"])


def sample(number, target, responses, choices=(), **more):
    requests = {f"gen_args_{at}": {"arg_0": "Q:", "arg_1": f" {choice}"} for at, choice in enumerate(choices or [""])}
    doc = {"sentence": f"sentence {number}", "label": 1, "idx": 7}
    return {"doc_id": number, "doc": doc, "target": target, "arguments": requests, "filtered_resps": responses, **more}


def test_the_harness_s_multiple_choice(tmp_path):
    def chosen(number, target, first, acc, choices):
        likelihoods = [[str(math.log(chance / 10)), "False"] for chance in (first, 1 - first)]
        return sample(number, target, likelihoods, choices, acc=acc)

    words = ("negative", "positive")
    result = loaded(tmp_path, lines(chosen(1, "1", 0.6, 0.0, words), chosen(0, "0", 0.8, 1.0, words)))
    assert (gold(result), predicted(result)) == (["negative", "positive"], ["negative", "negative"])
    assert scores(result)["positive"] == [0.2, 0.4] and result.corpus.texts is not None
    stars = lines(chosen(0, "1", 0.8, 1.0, "12"), chosen(1, "1", 0.3, 0.0, "12"))
    assert gold(loaded(tmp_path, stars)) == ["1", "1"]
    assert "one right choice" in refusal(tmp_path, lines(chosen(0, "the end", 0.8, 1.0, words))).cause


def test_each_of_the_harness_s_filters_is_a_model(tmp_path):
    samples = [
        sample(number, target, [answer], filter=name)
        for name, answers in (("strict", ("[invalid]", "money")), ("flexible", ("sport", "money")))
        for number, (target, answer) in enumerate(zip(("sport", "money"), answers, strict=True))
    ]
    result = loaded(tmp_path, lines(*samples))
    assert [predicted(result, model) for model in (0, 1)] == [["invalid", "money"], ["sport", "money"]]


@given(
    st.lists(st.sampled_from([*TOPICS, *"{}[]\"':,.\\\n *", "not ", "Answer:", "<think>", "\\ud83d", "不是", "İ"])).map(
        "".join
    )
)
def test_any_answer_gives_a_class_that_it_holds_or_none(tmp_path_factory, answer):
    result = loaded(tmp_path_factory.mktemp("answers"), answered(TOPICS, answer))
    read, *others = predicted(result)
    assert others == list(TOPICS) and (read not in TOPICS or read in answer)
    assert sum(result.models[0].answers.counts().values()) == len(TOPICS) + bool(answer.strip())
