"""Translation. Call `_` when a message is shown, never at import; mark constants with `N_`."""

import gettext
import io
from collections.abc import Iterable

import polib

import evenpoint_resources

LANGUAGES = {"en": "English", "zh": "中文"}

_language = "en"
_catalogue = gettext.NullTranslations()


def set_language(code: str) -> None:
    global _language, _catalogue
    if code == "en":
        _catalogue = gettext.NullTranslations()
    else:
        # Compiled here, in milliseconds, so that no build step can ship a stale catalogue.
        compiled = polib.pofile(str(evenpoint_resources.path("locale", f"{code}.po"))).to_binary()
        _catalogue = gettext.GNUTranslations(io.BytesIO(compiled))
    _language = code


def language() -> str:
    return _language


def _(message: str) -> str:
    return _catalogue.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue.ngettext(singular, plural, int(count))  # gettext warns of numpy's integers


def pgettext(context: str, message: str) -> str:
    """For a word that is translated otherwise here than elsewhere."""
    return _catalogue.pgettext(context, message)


def N_(message: str) -> str:
    """Mark a message for the catalogue, to be translated later with `_`."""
    return message


def join_sentences(sentences: Iterable[str]) -> str:
    """Sentences as one paragraph. Chinese has no space between them."""
    return ("" if _language == "zh" else " ").join(filter(None, sentences))


def join_names(names: list[str] | tuple[str, ...], most: int = 5) -> str:
    """Names in a sentence: "a, b and c", or "a, b and 7 more"."""
    if len(names) < 2:
        return "".join(names)
    if len(names) > most:
        return _("{names} and {count:,} more").format(names=_(", ").join(names[:most]), count=len(names) - most)
    return _("{names} and {last}").format(names=_(", ").join(names[:-1]), last=names[-1])
