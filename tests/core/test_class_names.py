import pytest

from evenpoint.review.class_names import ClassNames, pinyin_of

CLASSES = ("经济学", "教育学", "军事学", "音乐", "3C数码", "绿色 IT", "jjx")


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("jjx", ["jjx", "经济学"]),
        ("jing'ji", ["经济学"]),
        ("JingJX", ["经济学"]),
        ("yinyue", ["音乐"]),
        ("y", ["音乐", "教育学"]),
        ("3csm", ["3C数码"]),
        ("lvseit", ["绿色 IT"]),
        ("ing", []),
    ],
)
def test_pinyin_and_its_initials_find_a_class(typed, found):
    assert ClassNames(CLASSES, several=False).matching(typed, pinyin_of(CLASSES)) == found


@pytest.mark.parametrize(
    ("classes", "keys"),
    [
        (("b", "a"), {"1": "b", "2": "a"}),
        (("b", "2nd", "a"), {"1": "b", "3": "2nd", "4": "a"}),
        (("2", "0", "1"), {"0": "0", "1": "1", "2": "2"}),
        (("1", "10", "2", "other"), {"2": "2"}),
        (("-1", "1"), {"1": "1"}),
    ],
)
def test_a_digit_never_picks_another_class_than_one_that_it_names(classes, keys):
    assert ClassNames(classes, several=False).digit_keys(classes) == keys
