"""Reads and mends the links of Markdown, and gives its headings the anchors that GitHub gives them."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from html import unescape
from operator import itemgetter

from weblinks.core.edits import Edit
from weblinks.core.formats.extract import Document, read_page
from weblinks.core.formats.fragments import ON_GITHUB
from weblinks.core.formats.html_edits import text_edits
from weblinks.core.formats.texts.markdown_parts import FRONT_MATTER, MarkdownParts, Part, Span, markdown_parts
from weblinks.core.formats.texts.written import Written, document_of, patched_text, respelt, text_in
from weblinks.core.urls.whatwg import web_url

_DESTINATION = re.compile(rb"[ \t]*+(?:\r?\n[ \t>]*+)?(?:<(?P<angled>(?:[^<>\\\n]|\\.)*+)>|(?P<plain>\S*+))")
_LABEL = re.compile(rb"(?:[^\]\\]++|\\.)*+\]:", re.DOTALL)
_BALANCED = re.compile(r"(?:[^()\\]|\([^()\\]*\))*")
# After `WR` and a marker, the author has said where the URL ends, and `encode` has yet to take it.
_BARE = re.compile(rb"(?<!WR[^\s\w])(?:(?<![A-Za-z])https?://|(?<![^\s*_~(])www\.)(?=[\w\[\x80-\xff])", re.IGNORECASE)
_TO_ITS_END = re.compile(rb"(?:[^\s<|\]\[\xc2]++|\[[^\s<|\]\[]*+\]|\xc2(?!\xa0))*+")
_LAST_ENTITY = re.compile(rb"&[A-Za-z0-9]{1,32};\Z")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])|&#?\w++;")
_HAS_ATTRIBUTE = re.compile(rb"(?:href|src|set|id|name|poster|data|cite)\s*=")
_OWN_ID = re.compile(r"\{:? ?#([^\s{}]++)[^{}]*+\}\s*+\Z")
_SPACE_TO_HYPHEN = bytes.maketrans(b" ", b"-")
_ASCII_MARKS = re.sub(rb"[a-z0-9_ -]", b"", bytes(range(128)))
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_IN_A_SLUG = ("L", "M", "Nd", "Nl", "Pc")  # Unicode's letters, marks, numbers and connectors
_TITLE = re.compile(r"""^title\s*[:=][ \t]*+["']?(.*?)["']?\s*$""", re.MULTILINE)


def read_markdown(data: bytes, *, encoding: str | None = None) -> Document:
    return read_text(text_in(data))


def read_text(text: str) -> Document:
    parts = markdown_parts(text)
    found = _links(parts)
    lines = parts.lines_at([each.start for each in found])
    links = [(line, each.href, each.label) for line, each in zip(lines, found, strict=True)]
    anchors = _heading_anchors(parts)
    if _HAS_ATTRIBUTE.search(b"".join([parts.data[start:end] for start, end in parts.html]).lower()):
        page = read_page(_html_alone(text, parts, filler="").encode(), encoding="utf-8")
        # In MDX and in templates, braces hold an expression.
        written = (index for index, href in enumerate(page.hrefs) if not href.startswith("{"))
        links += ((page.lines[index], page.hrefs[index], page.text_of(index)) for index in written)
        links.sort(key=itemgetter(0))
        anchors = page.anchors | anchors
    document = document_of(links, anchors | {ON_GITHUB: 0})
    title = (front_matter := FRONT_MATTER.match(text)) and _TITLE.search(front_matter[0])
    document.title = title[1] if title else " ".join(parts.headings[0].label.split()) if parts.headings else ""
    return document


def _edits(text: str, new: Mapping[str, str]) -> list[Edit]:
    parts = markdown_parts(text)
    links = _links(parts)
    spans = parts.in_text(each[:2] for each in links)
    in_text = (each._replace(start=start, end=end) for (start, end), each in zip(spans, links, strict=True))
    edits = respelt(text, in_text, new)
    if parts.html:
        edits += text_edits(_html_alone(text, parts, filler=" "), lambda _: new)
    return sorted(edits)


patched_markdown = partial(patched_text, read=read_text, edits_for=_edits)


def _html_alone(text: str, parts: MarkdownParts, filler: str) -> str:
    """Returns the text's HTML, each piece on its line. With a space as `filler`, it keeps its offset too."""
    pieces, read = list[str](), 0
    for start, end in parts.in_text(parts.html):
        pieces += (filler * (start - read) or "\n" * text.count("\n", read, start), text[start:end])
        read = end
    return "".join(pieces)


def _links(parts: MarkdownParts) -> list[Written]:
    """Their offsets count bytes, as those of the parts do."""
    data, links = parts.data, list(_bare_urls(parts))
    labels: dict[str, str] = {}  # by reference
    for link in parts.links:
        if link.kind == "Inline":
            links.append(_at_destination(data, link, data.rfind(b"](", link.start, link.end) + 2, link.end - 1))
        elif link.kind == "Autolink":
            links.append(Written(link.start + 1, link.end - 1, link.href))
        elif link.reference:
            labels.setdefault(_folded(link.reference), link.label)
    for each in parts.definitions:
        label = labels.get(_folded(each.reference))
        # `[//]: # (remark)` is a way to write a comment, and `[Note]: obsolete` was never meant as a link.
        if (label is not None or "." in each.href) and (name := _LABEL.match(data, each.start)):
            each.label = label or ""
            links.append(_at_destination(data, each, name.end(), each.end))
    links.sort(key=itemgetter(0))
    return links


def _folded(reference: str) -> str:
    return " ".join(reference.casefold().split())


def _at_destination(data: bytes, link: Part, start: int, end: int) -> Written:
    found = _DESTINATION.match(data, start, end)
    assert found  # each part of the pattern may be empty
    form = found.lastgroup or ""
    start, end = found.span(form)
    return Written(start, end, link.href, link.label, _speller(form, b"&amp;" in found[form]))


@cache
def _speller(form: str, has_entities: bool) -> Callable[[str], str]:
    return partial(as_destination, form, has_entities)


def as_destination(form: str, has_entities: bool, href: str) -> str:
    """Spells an href for the place of one that stands between angle brackets, if `form` is `angled`, or without."""
    href = href.replace("&", "&amp;") if has_entities else href
    if form == "angled":
        return re.sub(r"[<>\\]", r"\\\g<0>", href)
    if " " in href:
        return f"<{as_destination('angled', False, href)}>"
    return href if _BALANCED.fullmatch(href) else re.sub(r"[()\\]", r"\\\g<0>", href)


def _bare_urls(parts: MarkdownParts) -> Iterator[Written]:
    """A URL may reach past its stretch of prose: the parser takes the `__init__` in one for emphasis."""
    data, read = parts.data, 0
    for start, end in parts.prose:
        while found := _BARE.search(data, max(start, read), end):
            begin, read = _bare_span(data, found.start())
            written = data[begin:read].decode()
            href = _ESCAPE.sub(lambda escape: escape[1] or unescape(escape[0]), written)
            href = href if written[0] in "hH" else "http://" + href
            read = max(read, found.end())
            if web_url(href):
                yield Written(begin, read, href, spell=_bare_or_bracketed("&amp;" in written))


def _bare_span(data: bytes, start: int) -> Span:
    """Leaves out closing punctuation, an entity, and a bracket that the URL did not open."""
    run = _TO_ITS_END.match(data, start)
    end = run.end() if run else start
    unopened = data.count(b")", start, end) - data.count(b"(", start, end)
    while end > start:
        if entity := _LAST_ENTITY.search(data, max(start, end - 34), end):
            end = entity.start()
        elif data[end - 1] in b"?!.,:;*_~'\"":
            end -= 1
        elif data[end - 1] == ord(")") and unopened > 0:
            end, unopened = end - 1, unopened - 1
        else:
            break
    return start, end


@cache
def _bare_or_bracketed(has_entities: bool) -> Callable[[str], str]:
    def spell(url: str) -> str:
        data = url.encode()
        if _BARE.match(data) and _bare_span(data, 0)[1] == len(data):
            return url.replace("&", "&amp;") if has_entities else url
        return f"<{url}>"

    return spell


def _heading_anchors(parts: MarkdownParts) -> dict[str, int]:
    anchors: dict[str, int] = {}
    repeats: dict[str, int] = {}
    lines = parts.lines_at([each.start for each in parts.headings])
    for line, heading in zip(lines, parts.headings, strict=True):
        anchor = slug = _slug(heading.label)
        while anchor in anchors:
            repeats[slug] = repeats.get(slug, 0) + 1
            anchor = f"{slug}-{repeats[slug]}"
        anchors[anchor] = line
        if "{" in heading.label and (own := _OWN_ID.search(heading.label)):
            anchors.setdefault(own[1], line)
    return anchors


def _slug(heading: str) -> str:
    slug = heading.lower().encode().translate(_SPACE_TO_HYPHEN, _ASCII_MARKS).decode()
    return slug if slug.isascii() else _NOT_ASCII.sub(_kept_in_slug, slug)


def _kept_in_slug(character: re.Match[str]) -> str:
    return character[0] if unicodedata.category(character[0]).startswith(_IN_A_SLUG) else ""
