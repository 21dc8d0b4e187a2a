"""What a column's name says about its role."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

from evenpoint.readers.table import Role

UNNAMED = "#"  # a column without a header is called "#1", "#2", ...
SPLIT = "split"  # the column that is added where files or keys name the splits

_TRUE = r"true|gold(?:en)?|actual|real|correct|expected|reference|ref|groundtruth|gt|human|manual|observed"
_TRUE_ZH = r"真实|真實|真|实际|實際|正确|正確|人工|标准|標準|标注|標註|参考"
_LABEL = r"labels?|class(?:es)?|categor(?:y|ies)|topics?|intents?|tags?|sentiment|targets?|y|answer|value"
_LABEL_ZH = r"标签|標籤|类别|類別|分类|分類|类目|类型|类|意图|情感|主题|结果|結果|答案|值|标注|標註"
_PREDICTED = r"predictions?|predicted|predicts?|preds?|estimated?|(?:模型|机器|系统)?(?:预测|預測)"
_SCORE = (
    r"probabilit(?:y|ies)|probas?|probs?|scores?|confidences?|conf|logits?|logprobs?|margins?|decision(?:function|value)?"
    r"|概率|機率|得分|分数|分數|置信度|分值"
)

# Each role's names, in order of preference: a file with `label` and `category` means `label`.
_NAMES: dict[Role, tuple[str, ...]] = {
    "id": (
        r"ids?|编号|編號",
        r"(?:doc|document|text|sample|example|item|sentence|tweet|review|comment|article|news|record|row|g?u|uu|q|pm)id"
        r"|doc(?:no|num)|(?:文档|文本|样本|数据|新闻)(?:id|编号)|identifier",
        r"序号|序號",
        r"file(?:name|path)?|path|文件名",
        r"index|idx",
    ),
    "text": (
        r"texts?|文本",
        r"sentences?|contents?|document|body|(?:full|raw|input|comment|review|tweet|document)text|文本内容|内容|內容|正文|句子|文章",
        r"reviews?|comments?|tweets?|message|utterance|query|question|transcript|abstract|article|input|doc|评论(?:内容)?|文档|问题|摘要",
        r"title|headline|description|sentence1|texta|premise|(?:doc)?tokens?|标题|標題",
    ),
    "split": (r"split|datasplit|划分|数据划分|数据集划分", r"set|subset|partition|dataset|数据集|集合"),
    "annotator": (r"(?:annotator|rater|coder|labell?er|worker)(?:id|name)?|标注者|标注员|标注人|標註者",),
    "gold": (
        rf"(?:{_TRUE})(?:{_LABEL})|(?:{_LABEL})(?!correct)(?:{_TRUE})|ytest|testlabels?|gold(?:en|standard)?|(?:ground)?truth"
        rf"|true|gt|actual|(?:{_TRUE_ZH})(?:{_LABEL_ZH})|(?:{_LABEL_ZH})(?:真实|真實|实际|人工)|真实|真實|实际|金标准?",
        r"reference|expected|obs|observed|annotation|标注|標註",
    ),
    "predicted": (
        rf"(?:y|model|{_LABEL}|{_LABEL_ZH})?(?:{_PREDICTED})(?:{_LABEL}|{_LABEL_ZH})?|yhat"
        rf"|(?:模型|机器)(?:输出|{_LABEL_ZH})|分类结果",
        r"(?:model)?output|guess|system|y?pre(?:label)?",
    ),
    "label": (
        r"labels?|标签|標籤",
        r"class(?:es)?|categor(?:y|ies)|targets?|y|类别|類別|分类|分類|(?:类别|分类)(?:标签|名称)|(?:label|class|category)name",
        r"topics?|intents?|tags?|sentiment|polarity|emotions?|stance|outcome|cat|labeltext|类目|意图|情感(?:标签|倾向)?|主题",
        r"(?:label|class|category)(?:id|idx|index)",
    ),
    "score": (rf"(?:y|model|max|top1?|best|{_PREDICTED})?(?:{_SCORE})值?|p",),
}
_PATTERNS = [(role, rank, re.compile(names)) for role, tiers in _NAMES.items() for rank, names in enumerate(tiers)]

_GAP = r"[\s_.:：\-]"
# The last sign in `score_-1` is a minus, and Chinese needs no gap between words.
_WORD_GAP = rf"(?:{_GAP}(?:(?!-\d){_GAP})*|(?<=[^\x00-\x7f])|(?=[^\x00-\x7f]))"
_SCORE_WORD = rf"(?:(?:y|{_PREDICTED}){_GAP}*)?(?:{_SCORE}|pr?)"
_PREDICTED_WORD = rf"(?:(?:y|{_LABEL}){_GAP}*)?(?:{_PREDICTED})(?:{_GAP}*(?:labels?|class|{_LABEL_ZH})(?![a-z]))?"
_LABEL_WORD = re.compile(
    r"(?:(?<![A-Za-z])|(?=[A-Z][a-z]))(?i:label|class|categor(?:y|ie)|topic|intent|sentiment|polarity|emotion|stance)"
    r"(?:e?s)?(?![a-z])|标签|標籤|类|類|意图|情感|情绪"
)
_METADATA = re.compile(
    r"(?i)(?<![a-z])(?:source|date|time|year|batch|fold|run|lang|language|author|user|remarks?|notes?|length|len)(?![a-z])"
    r"|来源|日期|时间|年份|批次|语言|作者|用户|备注|长度"
)
VOTES = re.compile(r"(?i)ann?otator|rater|coder|标注[员者人]")  # the 0 and 1 in `rater2` mark no class
ENDS_IN_ID = re.compile(r"(?:[\W_]id|Id|ID|编号)$")
_HALF = re.compile(r"first|second|left|right|pair|[ab一二\d]")
_PAIR = re.compile(r"hypothesis premise|claim evidence|(context|passage) (question|query)|question sentence|假设 前提")
_COPY = re.compile(r" \(\d+\)$")


@cache
def _affixes(role: Role) -> list[re.Pattern[str]]:
    word = {"score": _SCORE_WORD, "predicted": _PREDICTED_WORD, "gold": r"true|gold|actual|labels?|真实|标签"}[role]
    forms = (
        rf"(?:{word})\s*[(（\[](?:(?:y|class|label)\s*=\s*)?(.+)[)）\]]",
        rf"\.?(?:{word}){_WORD_GAP}(.+)",
        rf"(.+?){_WORD_GAP}(?:{word})",
        rf"(?:{word})(\d+)",
    )
    return [re.compile(form, re.IGNORECASE) for form in forms]


def plain(name: str) -> str:
    """A name without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).lower())


@lru_cache(maxsize=4096)
def role_of(name: str) -> tuple[Role, int] | None:
    """The role that a name stands for by itself, and how far down that role's names it comes."""
    key = "" if name == "_golden" else plain(without_copy_mark(name))  # which marks CrowdFlower's test questions
    return next(((role, rank) for role, rank, pattern in _PATTERNS if pattern.fullmatch(key)), None)


def role_named(name: str) -> Role | None:
    """`role_of` without the rank."""
    found = role_of(name)
    return found[0] if found else None


@lru_cache(maxsize=4096)
def subject_of(name: str, role: Role) -> str | None:
    """The class or model in a name such as `score_sport`, `P(sport)` or `pred_bert`."""
    if role_of(name) or len(name) > 200:
        return None
    return next((match[1].strip() for affix in _affixes(role) if (match := affix.fullmatch(name))), None)


def hints_at_labels(name: str) -> bool:
    """As `airline_sentiment` and `学科类别` do."""
    return bool(_LABEL_WORD.search(name))


def is_metadata(name: str) -> bool:
    """Whether a column is about where a document came from or who handled it, and so is not its label."""
    is_key = ENDS_IN_ID.search(name) and not hints_at_labels(name)
    return bool(_METADATA.search(name) or is_key or name.startswith("_")) or role_named(name) == "annotator"


def are_halves(name: str, other: str) -> bool:
    """Whether two names are those of a pair's sentences: `text_a` and `text_b`, `#1` and `#2`, or a usual pair."""
    first, second = sorted([plain(name), plain(other)])
    return _HALF.sub("", first) == _HALF.sub("", second) or bool(_PAIR.fullmatch(f"{first} {second}"))


def without_copy_mark(name: str) -> str:
    return _COPY.sub("", name)


def is_known(name: str) -> bool:
    return bool(role_of(name) or subject_of(name, "score") or subject_of(name, "predicted"))


def unnamed(position: int) -> str:
    return f"{UNNAMED}{position + 1}"


def is_unnamed(name: str) -> bool:
    return name.startswith(UNNAMED) and name[1:].partition(",")[0].isdigit()  # or several such, as one


def column_names(header: Iterable[str]) -> list[str]:
    """A distinct name for every column."""
    names: dict[str, int] = {}  # and how often each has come
    for position, cell in enumerate(header):
        name = first = cell.strip() or unnamed(position)
        while name in names:
            names[first] += 1
            name = f"{first} ({names[first]})"
        names[name] = 1
    return list(names)


def find_column(wanted: str | None, names: Iterable[str]) -> str | None:
    """The column that a user means, whatever the case and spacing."""
    names = list(names)
    if not wanted or wanted in names:
        return wanted or None
    alike = [name for name in names if plain(name) == plain(wanted) != ""]
    return alike[0] if len(alike) == 1 else None
