"""Finding the classes in one answer of a language model: prose, JSON, or reasoning with a final answer."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from itertools import groupby
from operator import itemgetter

from evenpoint.base.patterns import LazyPattern

# Scripts without spaces around a word: Thai to Myanmar, Khmer, kana, Chinese, and Korean with its particles.
_UNSPACED = r"\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"[^\W_{_UNSPACED}]"
_IS_LETTER, _UNSPACED_LETTERS = LazyPattern(_LETTER), LazyPattern(f"[{_UNSPACED}]")
_QUOTES = "\"'`*_“”‘’「」『』《》【】<>[]()（）{}$"
_AROUND = f"{_QUOTES}&~.,;:!?。，；：！？、… \t\r\n\u3000\u00a0"
_SPACE = rf"[\s{re.escape(_QUOTES)}]*+"
_BRACKETS = (r"\(\)", r"\[\]", r"\（\）", r"\【\】")
_GAP = r"[\s_/>-]"
_GAPS = LazyPattern(f"{_GAP}+")

_THOUGHT = r"think(?:ing)?|thought|reasoning"
_REASONING = LazyPattern(rf"\A.*</(?:{_THOUGHT})>|<(?:{_THOUGHT})>.*", re.DOTALL | re.IGNORECASE)
_WRAPPING = LazyPattern(r"```(?:[a-z]+(?=[ \t\r]*[\n{]))?|<\|[^<>|]*\|>|</?s>|<(?:pad|eo[saeh]|end_of_turn)>")
_MARKER = LazyPattern(
    r"(?<![a-z])(?:(?:answer|label)[*_ ]*[:：]|final answer(?: is\b)?|the (?:correct )?answer is\b)"
    r"|(?:答案|类别|類別|标签|分类结果)[*_ ]*[:：]|答案[是为]|[\[【]\w{0,4}(?:答案|类别)[\]】]"
    r"|^[^\w\n]{0,9}(?:category|class|classification|sentiment|intent|topic|prediction|分类|情感|意图|结论)[*_ ]*[:：]",
    re.IGNORECASE | re.MULTILINE,
)
_ANY_MARKER = LazyPattern("[:：]|nswer|NSWER|答案|类别")  # a quick look, before the slow one
_ENCLOSED = LazyPattern(r"\\boxed\{(?:\\[a-z]+\{)?([^{}]*)|<(?:answer|label)>([^<]*)", re.IGNORECASE)
_EXPLANATION = LazyPattern(
    r"(?<![a-z])(?:explanation|reason(?:ing)?|rationale|justification|理由|原因|解释|解析)[*_ ]*[:：]", re.IGNORECASE
)

_STRING = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')"""
_FIELD = LazyPattern(rf"[{{,]\s*({_STRING})\s*:\s*({_STRING}|\[[^\[\]{{}}]*+\]|[\w.+-]+)", re.DOTALL)

_BETWEEN = (
    r"a|an|the|any|as|to|of|in|into|under|about|on|with|be|being|really|very|quite|exactly|directly|clearly|primarily"
    r"|mainly|particularly|necessarily|strictly|specifically|explicitly|entirely|overtly|related|relate|regarding"
    r"|considered|classified|categori[sz]ed|belong|fall|fit|seem|appear|contain|category|class|topic"
)
_DENIAL = LazyPattern(
    r"(?:(?:\b(?:not|no|non|never|neither|nor|cannot|rather than|instead of|unrelated|nothing to do)|n['’]t)"
    rf"(?:[\s-]+(?:{_BETWEEN})\b)*[\s-]{_SPACE}"
    rf"|(?:不|非|没有|沒有|无关|無關)(?:是|属于|屬於|算|太|很|涉及|关于|關於|一[个篇条种]|应|能|归[为入于]|那么)*{_SPACE})\Z",
    re.IGNORECASE,
)
_DENIED_AFTER = LazyPattern(rf"{_SPACE}(?:无关|無關)")
_ALTERNATIVE = LazyPattern(rf"{_SPACE}(?:,?\s*n?or(?:\s+(?:{_BETWEEN})\b)*|或者?|、){_SPACE}", re.IGNORECASE)
_REST_OF_LIST = LazyPattern(rf"(?:{_SPACE},{_SPACE}[\w/-]+(?: [\w/-]+)?){{1,50}}?{_SPACE},? n?or\b")
_BEFORE_CHOICE = LazyPattern(
    rf"(?:^|\b(?:option|choice|answer|class|category|label|is|be|or|and|choose|as)|[:,{_UNSPACED}]){_SPACE}\Z",
    re.IGNORECASE | re.MULTILINE,
)
_ANY_DENIAL = LazyPattern("no|ne|n['’]t|rather|instead|unrelated|[不非没沒无無]")  # a quick look, before the slow one
_ARTICLE = LazyPattern(r"[AI](?: (?!is\b|or\b|and\b|because\b)[a-z]|['’][a-z])")
_LOOK_BACK = 60  # characters in which a denial is looked for


def without_reasoning(answer: str) -> str:
    """Also without code fences and a tokeniser's special tokens."""
    if "<" in answer:
        answer = _REASONING.sub("", answer)
    return str(_WRAPPING.sub(" ", answer))


def fields_in(answer: str) -> dict[str, str]:
    """Of a JSON object at any depth. Models cut objects short and quote as Python does, so no parser would take all."""
    if "{" not in answer:
        return {}
    return {_unquoted(key): _unquoted(value) for key, value in _FIELD.findall(answer)}


def _unquoted(literal: str) -> str:
    if "\\" in literal:
        with suppress(ValueError):
            value = json.loads(literal, strict=False)
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            return text.encode(errors="replace").decode()
    return literal[1:-1] if literal[0] in "\"'" else literal


def final_part(answer: str) -> str:
    """What follows the last marker such as `Answer:`, up to an explanation."""
    if enclosed := _ENCLOSED.findall(answer):
        return "".join(enclosed[-1])
    if not _ANY_MARKER.search(answer):
        return answer
    final: str = _MARKER.split(answer)[-1]
    stated: str = _EXPLANATION.split(final, maxsplit=1)[0]
    return stated if bare(stated) else final


def bare(answer: str) -> str:
    """Without quotes, emphasis and end punctuation."""
    return answer.strip(_AROUND)


def as_label(answer: str) -> str:
    """A short answer as it is listed: bare, unless that would cut a pair of brackets in two."""
    stripped = bare(answer)
    whole = all(re.fullmatch(rf"(?:[^{pair}]|{pair[:2]}[^{pair}]*{pair[2:]})*", stripped) for pair in _BRACKETS)
    return stripped if whole else answer.strip().rstrip(".。")


def word_count(text: str) -> float:
    """Two characters of Chinese make about a word."""
    spaced, characters = (text, 0) if text.isascii() else _UNSPACED_LETTERS.subn(" ", text)
    return sum(any(map(str.isalnum, word)) for word in spaced.split()) + int(characters) / 2


def reads_as_sentence(text: str) -> bool:
    """As opposed to a label, however long class names get."""
    words = word_count(text[:400])
    return words > 12 or (words >= 4 and text.rstrip(_QUOTES + " \r\n").endswith(tuple(".!?。！？")))


class ClassFinder:
    """Finds which of some names an answer is, or mentions."""

    def __init__(self, names: Iterable[str], is_known: Callable[[str], bool]) -> None:
        """`is_known` also knows labels that are never looked for in a sentence, such as `LABEL_3`."""
        self._names, self._is_known = list(names), is_known

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {key: name for name in reversed(self._names) if (key := _key(name))}

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """Matches the longest name in lower case. Each branch begins with a plain character, which `re` skips to."""
        branches = []
        for first, keys in groupby(sorted(self._by_key, key=lambda key: (key[0], -len(key))), itemgetter(0)):
            starts_word = f"(?<!{_LETTER}.)" if _IS_LETTER.match(first) else ""
            branches.append(f"{re.escape(first)}{starts_word}(?:{'|'.join(map(_after_first, keys))})")
        return re.compile("|".join(branches) or "(?!)")

    @cached_property
    def _longest(self) -> int:
        """Of the answers that could be a name, with room for marks around it."""
        return max(map(len, self._names), default=0) + 40

    def exactly(self, answer: str) -> str | None:
        """The label that this is, once case, quotes, emphasis and end punctuation are ignored."""
        if not 0 < len(answer.strip()) <= self._longest:
            return None
        if self._is_known(answer):
            return answer
        stripped = bare(answer)
        return stripped if stripped and self._is_known(stripped) else self._by_key.get(_key(stripped))

    def mentioned(self, answer: str) -> list[str]:
        """The names in a sentence, in order, without those that it denies."""
        answer = unicodedata.normalize("NFKC", answer)
        lower = answer.replace("İ", "i").lower()  # the one letter that would grow longer
        spans: list[tuple[int, int]] = []
        start = -1
        while match := self._pattern.search(lower, start + 1):
            start, end = match.span()
            if end - start == 1 and _is_passing_letter(answer, start):
                continue
            if not spans or start >= spans[-1][1]:
                spans.append((start, end))
            elif end - start > spans[-1][1] - spans[-1][0]:
                spans[-1] = (start, end)
        names, denied, before = [], False, 0
        for start, end in spans:
            denied = bool(
                (denied and _ALTERNATIVE.fullmatch(answer, before, start))
                or (denied and answer[before:start].strip(_AROUND) == "" and _REST_OF_LIST.match(answer, before))
                or _is_denied(lower[max(before, start - _LOOK_BACK) : start])
                or _DENIED_AFTER.match(answer, end)
            )
            if not denied and (name := self._by_key.get(_key(answer[start:end]))):
                names.append(name)
            before = end
        return names


def _is_denied(before: str) -> bool:
    return bool(_ANY_DENIAL.search(before) and _DENIAL.search(before))


def _is_passing_letter(answer: str, at: int) -> bool:
    """`B)` and `option B` name the class B. An article does not, nor in a long answer `hepatitis B`."""
    if not (answer[at].isascii() and answer[at].isalpha()):
        return False
    if answer[at].islower() or _ARTICLE.match(answer, at):
        return True
    marked = _BEFORE_CHOICE.search(answer, max(at - 20, 0), at) or answer[at + 1 : at + 2] in tuple(")*\"'”】")
    return len(answer) > _LOOK_BACK and not marked


def _key(name: str) -> str:
    """`Card arrival.` is `card_arrival`, but −1 is not 1."""
    plain = bare(unicodedata.normalize("NFKC", name)).lower()
    return plain[:1] + _GAPS.sub(" ", plain[1:])


def _after_first(key: str) -> str:
    """The pattern for a name, once its first character has matched. Numbers and single characters are easily part of
    something else."""
    rest = f"{_GAP}+".join(map(re.escape, key[1:].split(" ")))
    if key.lstrip("-").isdigit():
        return rf"(?<![\d-].)(?<!\d[.,/].){rest}(?![.,/]?\d|%|{_LETTER})"
    if len(key) == 1 and _UNSPACED_LETTERS.match(key):
        return rf"(?:(?<![{_UNSPACED}].)|(?<=[是为為].))(?:(?![{_UNSPACED}])|(?=[的类類]))"
    return rest + (f"(?!{_LETTER}|[+#])" if _IS_LETTER.match(key[-1]) else "")
