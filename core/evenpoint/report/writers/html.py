"""Blocks as HTML, which is how a notebook displays them."""

from collections.abc import Iterable
from html import escape

from evenpoint.report.blocks import Block, Findings, Heading, Paragraph, flattened
from evenpoint.report.tables import as_table
from evenpoint.report.writers import text


def as_html(blocks: Iterable[Block]) -> str:
    """Without the charts. `tex2jax_ignore` keeps Jupyter from setting a label with dollar signs as a formula."""
    parts = []
    for block in flattened(blocks):
        if isinstance(block, Heading):
            parts.append(_tag("h4", block.text))
        elif isinstance(block, Paragraph):
            parts.append(f"<p>{_tag('b' if block.style == 'lead' else 'span', block.text)}</p>")
        elif isinstance(block, Findings):
            parts.append(f"<ul>{''.join(_tag('li', finding.text) for finding in block.items)}</ul>")
        elif (table := as_table(block)) is not None:
            parts.append(text.as_word_table(table))
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _tag(name: str, words: str) -> str:
    return f"<{name}>{escape(words)}</{name}>"
