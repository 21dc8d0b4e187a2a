import numpy as np
import pytest

from evenpoint.text.typos import find_typos

SLIPS = "sport:sprot sport:spor sport:sporrt sport:spirt sport:sport. pos:pso neg:negg card_fee:card-fee"
CHINESE_SLIPS = "体育:育体 体育:体育育 体育:体育。 体育:体育a 财经:才经 教育:教预"
OTHER_CLASSES = "cpi:cpu class1:class2 class1:class11 grade_a:grade_b c:c# 1:-1 type_ii:type_iii sport:spirit"
OTHER_CHINESE_CLASSES = "工学:哲学 理学:管理学 天文学:文学 高等教育:初等教育 是:事"


@pytest.mark.parametrize("pair", f"{SLIPS} {CHINESE_SLIPS}".split())
def test_a_slip_is_found(pair):
    assert find_typos(pair.split(":"), np.array([40, 2])) == [(1, 0)]


@pytest.mark.parametrize("pair", f"{OTHER_CLASSES} {OTHER_CHINESE_CLASSES}".split())
def test_a_rare_class_with_a_similar_name_is_no_slip(pair):
    assert find_typos(pair.split(":"), np.array([400, 2])) == []


@pytest.mark.parametrize(
    ("counts", "found"), [([19, 2], False), ([283, 19], False), ([283, 8], False), ([900, 8], True), ([90, 0], False)]
)
def test_a_slip_is_rare_and_its_class_far_larger(counts, found):
    assert bool(find_typos(["wheat", "heat"], np.array(counts))) == found


def test_the_largest_of_several_near_names_is_meant():
    assert find_typos(["short", "sport", "sort"], np.array([50, 90, 1])) == [(2, 1)]
