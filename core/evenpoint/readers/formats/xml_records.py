"""XML with an element for each document, also as shared tasks write it: without a root, or with a bare & or <."""

import html
import re
from collections import Counter
from xml.etree.ElementTree import Element, ParseError, fromstring

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.data.inputs import Reading
from evenpoint.readers.formats.parsing import enumerate_records
from evenpoint.readers.formats.records import record_table
from evenpoint.readers.io.storage import File
from evenpoint.readers.table import RawTable

_FIRST_LINE = re.compile(r"\s*(?:<\?xml|<([\w-]+)[^<>]*>(?=[ \t]*\n(?s:.*)</\1>|.*</\1>[ \t]*\n))")
_DOCTYPE = r"<!DOCTYPE[^>\[]*(?:\[(?s:.*?)\]\s*)?>"  # with the declarations in its brackets
_PARAGRAPHS = ("p", "para", "paragraph", "line")
_MOST_PARTS = 20  # of a document; an element with more is a group of documents


def recognises(file: File) -> bool:
    return file.suffix == ".xml" or bool(_FIRST_LINE.match(file.head))


def read(file: File, reading: Reading) -> RawTable:
    """A document is the innermost repeated element with the longest texts, or the one whose label is chosen."""
    root = _parse(file)
    parents = {child: parent for parent in root.iter() for child in parent}
    counts, sizes = Counter(element.tag for element in root.iter()), Counter[str]()
    for element in root.iter():
        sizes[element.tag] += max(map(len, [(element.text or "").strip(), *element.attrib.values()]))
    first = next(root.iter(sizes.most_common(1)[0][0]))
    while first in parents and (counts[first.tag] <= counts[parents[first].tag] or first.tag.lower() in _PARAGRAPHS):
        first = parents[first]
    if (outer := parents.get(first, root)) is not root and str(reading.gold).startswith(f"{outer.tag}."):
        first = outer if counts[first.tag] < _MOST_PARTS * counts[outer.tag] else first
    # Texts may stand side by side under the names of their classes: <pos>, <neg>.
    records, least = [], sizes[first.tag] / counts[first.tag] / 3
    tags = {each.tag for each in outer if counts[each.tag] > 1 and sizes[each.tag] / counts[each.tag] > least}
    tags = tags if first.tag in tags and counts[outer.tag] == 1 and not len(first) else {first.tag}
    for _number, element in enumerate_records([each for each in root.iter() if each.tag in tags], file.path):
        records.append(_fields(element, f"{element.tag}." if element.tag == outer.tag else ""))
        records[-1] |= {"tag": element.tag} if len(tags) > 1 else {}
        while (element := parents.get(element, root)) is not root:
            records[-1] |= {f"{element.tag}.{name}": value for name, value in element.attrib.items()}
    return record_table(file.source("XML"), records)


def _parse(file: File) -> Element:
    """Without its DOCTYPE, a file can define no entities that would swell it."""
    text = re.sub(rf"""<\?xml.*?\?>|{_DOCTYPE}| xmlns=["'].*?["']|[\x00-\x08\x0b-\x1f]""", "", file.text())
    tags = "|".join(set(re.findall(r"</([\w-]+)>", text)) & set(re.findall(r"<([\w-]+)[\s>]", text)))
    marked = rf"(?s)(<!\[CDATA\[.*?]]>|<!--.*?-->|&(?:amp|lt|gt|quot|apos|#\w+);|</?(?:{tags})\b|<\w[^<>]*/>)|[&<]"
    try:
        return fromstring(f"<_>{re.sub(marked, lambda mark: mark[1] or html.escape(mark[0]), text)}</_>")
    except ParseError as error:
        cause = _("{file}, line {line}: this is not valid XML, or it is cut short.")
        raise Refusal(cause.format(file=file.path, line=error.position[0])) from error


def _fields(document: Element, prefix: str) -> dict[str, str | list[str]]:
    """Its attributes and text, and those of the elements in it."""
    found = [(name if name == "id" else prefix + name, value) for name, value in document.attrib.items()]
    for element in document.iter():
        if (element.text or "").strip():
            found.append(("text" if element is document else element.tag, "".join(element.itertext()).strip()))
        found += [(f"{element.tag}.{name}", value) for name, value in element.attrib.items() if element is not document]
    fields = {name: [value for other, value in found if other == name] for name, _value in found}
    return {name: values if len(values) > 1 else values[0] for name, values in fields.items()}
