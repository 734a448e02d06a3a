"""Reads the links and anchors of a page or a stylesheet, as a browser would."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter, methodcaller
from typing import NamedTuple

import turbohtml
from turbohtml import Element, Namespace
from w3lib.encoding import html_to_unicode

from weblinks.core.embedded import Embedded, css_urls, refresh_urls, srcset_urls
from weblinks.core.text import one_line

# The attributes that hold links, by tag. `a` is read apart, being nearly all of them.
_ATTRIBUTES = {
    "area": ("href",),
    "link": ("href", "imagesrcset"),
    "img": ("src", "srcset", "lowsrc", "longdesc"),
    "source": ("src", "srcset"),
    "frame": ("src", "longdesc"),
    "iframe": ("src", "longdesc"),
    "video": ("src", "poster"),
    "object": ("data",),
    "form": ("action",),
    "meta": ("content",),
    **dict.fromkeys(("script", "audio", "track", "embed", "bgsound", "input"), ("src",)),
}
_HAS_BACKGROUND = frozenset(("body", "table", "thead", "tbody", "tfoot", "tr", "td", "th", "col", "colgroup"))
_HINTS = frozenset(("preconnect", "dns-prefetch"))
_TAGS = (*_ATTRIBUTES, "style", "svg", "base", "title")

# How to find the URLs in a value that is more than one URL. None stands for the text of a `style` element.
EMBEDDED: dict[str | None, Callable[[str], Iterator[Embedded]]] = {
    "srcset": srcset_urls,
    "imagesrcset": srcset_urls,
    "content": refresh_urls,
    "style": css_urls,
    None: css_urls,
}

_CHARSET = re.compile(rb'@charset "([\w-]+)";')
# XML closes these where HTML would take the rest of the page for their text. The stand-in names have the
# same lengths, so that every position still holds, and `source` has a `src` too.
_XML_EMPTY = re.compile(rb"<(script|iframe|title|style|textarea)(?=(?:\s[^<>]*)?/>)")
_STAND_INS = {6: b"<source", 5: b"<param", 8: b"<basefont"}

Position = tuple[int, int]  # the line, from 1, and the column, from 0
_position: Callable[[Element], Position] = attrgetter("position")
_href: Callable[[Element], str] = methodcaller("attr", "href")


class Holder(NamedTuple):
    """An attribute that holds links, or the text of a `style` element."""

    element: Element
    attribute: str | None

    @property
    def value(self) -> str:
        return self.element.text if self.attribute is None else self.element.attr(self.attribute) or ""


@dataclass
class Document:
    """What a page or stylesheet holds. Its links are three parallel lists, in source order: there are millions."""

    encoding: str
    lines: list[int] = field(default_factory=list)
    hrefs: list[str] = field(default_factory=list)
    elements: list[Element | None] = field(default_factory=list)
    title: str = ""
    base: str | None = None
    anchors: dict[str, int] = field(default_factory=dict)  # the first line of each
    labels: dict[str, str] = field(default_factory=dict)  # the text of named anchors
    duplicates: dict[str, int] = field(default_factory=dict)  # the line at which an anchor is first repeated

    def text_of(self, index: int) -> str:
        """What a reader sees of a link."""
        element = self.elements[index]
        if element is None:
            return ""
        if element.tag != "a":
            return one_line(element.attr("alt") or "")
        text = one_line(element.text)
        return text or one_line(" ".join(image.attr("alt") or "" for image in element.iter_elements("img")))


def parse_page(
    data: bytes, *, xml: bool = False, encoding: str | None = None, locations: bool = False
) -> turbohtml.Document:
    """A page's tree, without its templates: nothing in those is loaded or can be jumped to."""
    if xml:
        data = _XML_EMPTY.sub(lambda tag: _STAND_INS[len(tag[1])], data)
    tree = turbohtml.parse(data, encoding=encoding, source_locations=locations, allow_declarative_shadow_roots=False)
    for template in list(tree.iter_elements("template")):
        if template.attr("shadowrootmode") is None:
            template.clear()
    return tree


def hyperlinks(tree: turbohtml.Document) -> dict[Position, Element]:
    """The `a` elements that have an `href`, by position."""
    return _by_position(tree.select("a[href]"))


def other_holders(tree: turbohtml.Document, tagged: Iterable[Element] | None = None) -> Iterator[Holder]:
    """Every holder of links but the `href` of an `a`."""
    for element in tree.iter_elements(_TAGS) if tagged is None else tagged:
        tag = element.tag
        if tag == "style":
            yield Holder(element, None)
        elif tag == "svg":
            yield from _svg_holders(element)
        else:
            for attribute in _ATTRIBUTES.get(tag, ()):
                if element.attr(attribute) and _is_followed(tag, element):
                    yield Holder(element, attribute)
    for element in _by_position(tree.select("[background], [style*='(']")).values():
        if element.tag in _HAS_BACKGROUND and element.attr("background"):
            yield Holder(element, "background")
        if element.attr("style"):
            yield Holder(element, "style")


def _is_followed(tag: str, element: Element) -> bool:
    match tag:
        case "link":
            relations = (element.attr("rel") or "").lower().split()
            return not relations or not _HINTS.issuperset(relations)
        case "meta":
            return (element.attr("http-equiv") or "").strip().lower() == "refresh"
        case "form":
            return (element.attr("method") or "").lower() not in ("post", "dialog")
        case "input":
            return (element.attr("type") or "").lower() == "image"
    return True


def _svg_holders(svg: Element) -> Iterator[Holder]:
    if any(isinstance(above, Element) and above.tag == "svg" for above in svg.ancestors):
        return
    for element in svg.iter_elements():
        attribute = "href" if element.attr("href") is not None else "xlink:href"
        if element.namespace is Namespace.SVG and element.attr(attribute) and (element.tag, attribute) != ("a", "href"):
            yield Holder(element, attribute)


def _by_position(elements: list[Element]) -> dict[Position, Element]:
    """One element for each tag in the source: the tree builder clones an unclosed `a` into later blocks."""
    found = dict(zip(map(_position, elements), elements, strict=True))
    if len(found) < len(elements) or None in found:
        found = {}
        for number, element in enumerate(elements):
            # An implied `body` has no position, yet takes the attributes of a later `body` tag.
            found.setdefault(element.position or (1, -1 - number), element)
    return found


def read_page(data: bytes, *, xml: bool = False, encoding: str | None = None) -> Document:
    tree = parse_page(data, xml=xml, encoding=encoding)
    document = Document(tree.encoding or "utf-8")
    tagged = list(tree.iter_elements(_TAGS))
    for element in reversed(tagged):  # so that the first of each wins
        if element.tag == "title" and element.namespace is Namespace.HTML:
            document.title = one_line(element.text)
        elif element.tag == "base" and element.attr("href") is not None:
            document.base = element.attr("href")

    anchors = hyperlinks(tree)
    links = list(zip(anchors, map(_href, anchors.values()), anchors.values(), strict=True))
    for holder in other_holders(tree, tagged):
        element, attribute = holder
        line, column = element.position or (1, 0)
        if attribute not in EMBEDDED:
            links.append(((line, column), holder.value, element))
        elif attribute is None:
            links += [((at, column), url, element) for at, url in _css_lines(holder.value, line)]
        else:
            links += [((line, column), each.url, element) for each in EMBEDDED[attribute](holder.value)]
    if links:
        links.sort(key=lambda link: link[0])
        positions, document.hrefs, document.elements = map(list, zip(*links, strict=True))
        document.lines = [position[0] for position in positions]
    _read_anchors(tree, document)
    return document


def _read_anchors(tree: turbohtml.Document, document: Document) -> None:
    places = {(position, element.attr("id")) for position, element in _by_position(tree.select("[id]")).items()}
    for position, element in _by_position(tree.select("a[name]")).items():
        name = element.attr("name") or ""
        places.add((position, name))
        if name and (label := one_line(element.text, 80)):
            document.labels.setdefault(name, label)
    for (line, _), anchor in sorted(places):
        if anchor in document.anchors:
            document.duplicates.setdefault(anchor, line)
        elif anchor:
            document.anchors[anchor] = line


def decode_stylesheet(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """A stylesheet's encoding and text."""
    declared = _CHARSET.match(data)
    return html_to_unicode(f"charset={encoding or (declared[1].decode() if declared else 'utf-8')}", data)


def read_stylesheet(data: bytes, *, encoding: str | None = None) -> Document:
    encoding, css = decode_stylesheet(data, encoding)
    document = Document(encoding)
    for line, url in _css_lines(css.replace("\r\n", "\n").replace("\r", "\n"), 1):
        document.lines.append(line)
        document.hrefs.append(url)
        document.elements.append(None)
    return document


def _css_lines(css: str, line: int) -> Iterator[tuple[int, str]]:
    counted = 0
    for start, _, url in css_urls(css):
        line += css.count("\n", counted, start)
        counted = start
        yield line, url
