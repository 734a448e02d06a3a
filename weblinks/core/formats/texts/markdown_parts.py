"""Takes Markdown apart as GitHub does: into links, headings, HTML and prose."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, islice, repeat
from typing import Any, cast

import pyromark
from pyromark import Options

from weblinks.core.formats.texts.written import blank

Span = tuple[int, int]

_PARSER = pyromark.Markdown(
    options=Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH | Options.ENABLE_MATH
)
# The parser's own option would also take any two rules in the middle of a text for front matter.
FRONT_MATTER = re.compile(r"(?sm)(---|\+\+\+)[ \t]*+\r?\n(?![ \t]*+\r?\n).*?^(?:\1|\.\.\.)[ \t]*+\r?$")
# MkDocs indents the text of a note or a tab, which would make code of it. Under a list's marker it stays text.
_ADMONITION = re.compile(r'(?<![^\n ])(?:!!! (?=\w)|\?\?\? (?=\w)|\?\?\?\+(?= \w)|=== (?="))')
_HAS_NO_PROSE = re.compile(r"<(/?)(?:a|code|pre|kbd|samp|tt)(?=[\s>])(?![^>]*/>| (?:name|id)=[^ ]*>)", re.IGNORECASE)
# GitHub shows these tags as text. An HTML parser would take all that follows one for its content.
_SHOWN_AS_TEXT = re.compile(r"(?i)<(?:title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext|template)\b")
_BLOCKS = frozenset(("Paragraph", "Item", "TableCell"))


@dataclass(slots=True)
class Part:
    """A link or a heading. Its offsets count the bytes of the text in UTF-8."""

    start: int
    end: int
    kind: str = ""  # of a link: Inline, Autolink, Email, or one of the kinds of reference
    href: str = ""
    reference: str = ""
    label: str = ""


@dataclass
class MarkdownParts:
    """Holds the parts of one text, each kind in the order of the text."""

    data: bytes
    links: list[Part] = field(default_factory=list)
    definitions: list[Part] = field(default_factory=list)
    headings: list[Part] = field(default_factory=list)
    html: list[Span] = field(default_factory=list)
    code: list[Span] = field(default_factory=list)  # and formulas
    prose: list[Span] = field(default_factory=list)  # only the stretches that may hold a URL

    def lines_at(self, offsets: list[int]) -> Iterator[int]:
        """Yields the line of each. They must come in order."""
        breaks = map(self.data.count, repeat(b"\n"), [0, *offsets], offsets)
        return islice(accumulate(breaks, initial=1), 1, None)

    def in_text(self, spans: Iterable[Span]) -> list[Span]:
        """Turns spans of the bytes into spans of the text."""
        spans = list(spans)
        if self.data.isascii():
            return spans
        places, read = {0: 0}, 0
        for offset in sorted({offset for span in spans for offset in span}):
            places[offset] = places[read] + len(self.data[read:offset].decode())
            read = offset
        return [(places[start], places[end]) for start, end in spans]


def markdown_parts(text: str) -> MarkdownParts:
    """`text` must be `readable`."""
    if front_matter := FRONT_MATTER.match(text):
        text = blank(front_matter[0]) + text[front_matter.end() :]
    if "!!! " in text or "???" in text or '=== "' in text:
        text = _ADMONITION.sub(_as_item, text)
    parts = MarkdownParts(text.encode())
    _gather(cast("Iterator[tuple[Any, Any]]", _PARSER.events_with_range(text, merge_text=True)), parts)
    if "]:" in text:
        for name, each in _PARSER.reference_definitions(text).items():
            parts.definitions.append(Part(each["span"]["start"], each["span"]["end"], "Definition", each["dest"], name))
    return parts


def _as_item(marker: re.Match[str]) -> str:
    before = marker.string[max(marker.start() - 80, 0) : marker.start()].rpartition("\n")[2]
    return marker[0] if before.strip() else "- . "


def _gather(events: Iterator[tuple[Any, Any]], parts: MarkdownParts) -> None:
    """This loop is most of a scan's time, so it tests for the commonest events first and calls little."""
    within: list[Part] = []  # the open heading, link and image
    heading: Part | None = None
    images = 0
    is_code = False
    for event, span in events:
        if "Text" in event:
            text = event["Text"]
            if within:
                within[-1].label += text
            if not is_code and ("://" in text or "www." in text) and within in ([], [heading]):
                parts.prose.append((span["start"], span["end"]))
        elif "End" in event:
            if not (within or is_code):
                continue
            tag = event["End"]
            if tag in ("Link", "Image"):
                label = within.pop().label
                images -= tag == "Image"
                if within and (tag == "Link" or within[-1] is not heading):
                    within[-1].label += label
            elif heading and "Heading" in tag:
                within.pop()
                heading = None
            elif is_code and (tag == "CodeBlock" or (isinstance(tag, str) and tag in _BLOCKS)):
                is_code = False
        elif "Start" in event:
            tag = event["Start"]
            if isinstance(tag, str):
                continue
            if link := tag.get("Link") or tag.get("Image"):
                within.append(Part(span["start"], span["end"], link["link_type"], link["dest_url"], link["id"]))
                if not images:  # what an image's description holds is only text
                    parts.links.append(within[-1])
                images += "Image" in tag
            elif "Heading" in tag:
                within.append(heading := Part(span["start"], span["end"]))
                parts.headings.append(heading)
            elif "CodeBlock" in tag:
                is_code = True
                parts.code.append((span["start"], span["end"]))
        elif "Html" in event:
            parts.html.append((span["start"], span["end"]))
        elif isinstance(event, str):
            if within:
                within[-1].label += "\n"
        elif html := event.get("InlineHtml"):
            if not _SHOWN_AS_TEXT.match(html):
                parts.html.append((span["start"], span["end"]))
            if verbatim := _HAS_NO_PROSE.match(html):
                is_code = not verbatim[1]
        elif code := event.get("Code") or event.get("InlineMath") or event.get("DisplayMath"):
            parts.code.append((span["start"], span["end"]))
            if within:
                within[-1].label += code
