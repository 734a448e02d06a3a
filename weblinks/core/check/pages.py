"""A fetched HTML page. Most need only their title, so the whole is parsed only when a rule asks for more."""

import html
import re
import sys
from functools import cached_property, lru_cache
from typing import NamedTuple

import stringzilla
import turbohtml

from weblinks.core.check.memory.signatures import LONGEST_TEXT
from weblinks.core.formats.embedded import refresh_urls
from weblinks.core.formats.extract import Document, base_href, read_anchors, title_of
from weblinks.core.formats.parsing import parse_page
from weblinks.core.formats.table import XHTML, Role, format_of_reply
from weblinks.core.text import one_line

# A refresh that takes longer is a session's time-out or a slide show, and the reader has the page meanwhile.
_LONGEST_REFRESH = 30
_TAG = re.compile(r"<[^<>]*>")
_NOSCRIPT = re.compile(rb"<(/?)noscript", re.IGNORECASE)
# Where the common frameworks put the page that they build.
_MOUNTS = "#root, #app, #content, #main, #__next, #__nuxt, #___gatsby, app-root, [ng-view], [ui-view], main"
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w:.-]+)""", re.IGNORECASE | re.ASCII)
_PRESCAN = 1024  # the bytes in which a page declares its encoding
_BYTES_A_CHARACTER = (2, 8)  # of source, where markup is light and where it is heavy
_LONGEST_OPENING = 2 * 1024 * 1024
_ADDRESS = re.compile(rb"""(?:href|src)=["']?([^"'\s>#]{2,200})""")
_DELAY = re.compile(r"\s*(\d{0,9})")
_UNSEEN = "script, style, noscript, noframes, title, [hidden], [style*='display:none'], [style*='display: none']"
_DRAWINGS = "svg, canvas"
_MAIN = "main, [role=main]"
_SURROUNDINGS = (
    "nav, footer, aside, select, header:not(article header, main header), "
    "[role=navigation], [role=banner], [role=contentinfo], [role=complementary], [role=search]"
)
# Older pages have no such tags, and name their parts instead.
_NAMED_SURROUNDINGS = ", ".join(
    f"#{name}, .{name}"
    for name in ("nav", "navbar", "navigation", "menu", "sidebar", "header", "footer", "breadcrumb", "breadcrumbs")
)
_PLAYERS = "video, audio, iframe, frame, object, embed, canvas"
_MEDIA = f"img, svg, source, {_PLAYERS}, [style*='url(']"
_CAPTCHAS = "[data-sitekey], " + ", ".join(
    f"[{attribute}*={name} i]"
    for name in ("captcha", "turnstile", "altcha")
    for attribute in ("class", "id", "name", "action", "src")
)
_MESSAGE_FIELDS = "textarea:not([name*=captcha i]), input[type=email i], input[type=password i]"
_NOT_TYPED_IN = ("hidden", "submit", "button", "image", "checkbox", "radio", "reset", "search")


def is_html(content_type: str) -> bool:
    return format_of_reply(content_type).role is Role.PAGE


@lru_cache(maxsize=100)
def charset_of(content_type: str) -> str | None:
    charset = _CHARSET.search(content_type)
    try:
        return parse_page(b"", encoding=charset[1]).encoding if charset else None
    except LookupError:  # browsers ignore a charset that they do not know
        return None


def refresh_target(content: str) -> str | None:
    """Returns where a meta refresh or a Refresh header soon takes the reader."""
    delay = _DELAY.match(content)
    soon = delay and int(delay[1] or 0) <= _LONGEST_REFRESH
    return next((each.url for each in refresh_urls(content)), None) if soon else None


class Content(NamedTuple):
    text: str  # what a reader sees
    scripted: bool  # a script or a frame may show more than that
    has_blank: bool  # an empty element of the kind that a script fills
    asks_password: bool
    media: frozenset[str]  # the markup of each picture, player and frame


class MainPart(NamedTuple):
    """What a page holds apart from its menus, header and footer."""

    text: str
    prose: list[str]  # the passages of `text` that are not links
    pictures: int
    players: int  # videos, frames and the like
    articles: int
    buttons: int
    fields: int  # in which a reader types
    has_captcha: bool
    takes_message: bool  # it has a form for a comment, a login or an address


class Opening(NamedTuple):
    """The start of a page's main part."""

    prose: str  # without the text of links
    headings: list[str]
    link_length: int  # how many characters the links have
    articles: int


def main_element(tree: turbohtml.Document) -> turbohtml.Document | turbohtml.Element:
    """Strips a tree of what is unseen and of its menus, header and footer, and returns the part that is left."""
    tree.remove(_UNSEEN)
    tree.remove(_SURROUNDINGS)
    for named in tree.select(_NAMED_SURROUNDINGS):
        # A wrapper may be named after a part that it has, as in `<body class="sidebar">`.
        if named.tag not in ("html", "body") and not named.select_one(f"h1, article, {_MAIN}"):
            named.clear()
    return next((each for each in tree.select(_MAIN) if each.text.strip()), tree)


def _passages(part: turbohtml.Document | turbohtml.Element) -> list[str]:
    return list(filter(None, (" ".join(text.split()) for text in part.stripped_strings)))


def _is_typed_in(field: turbohtml.Element) -> bool:
    return (field.attr("type") or "").lower() not in _NOT_TYPED_IN


class FetchedPage:
    """Holds a page's bytes, and parses only as much of them as a rule asks for."""

    def __init__(self, body: bytes, content_type: str = "text/html") -> None:
        self.body = body
        self._content_type = content_type
        # What the rules for challenges have found, by the reply's status and by whether it was complete.
        self.is_challenge: dict[tuple[int | None, bool], bool] = {}

    @cached_property
    def _lowered(self) -> bytes:
        return self.body.lower()

    def _find(self, marker: bytes, end: int = sys.maxsize) -> int:
        """Most searches fail, and so go through the whole page, which `bytes.find` does twenty times as slowly."""
        return int(stringzilla.find(self._lowered, marker, 0, end))

    def mentions(self, *markers: bytes) -> bool:
        """Tells whether the source has any of these, which are in lower case."""
        return any(self._find(marker) >= 0 for marker in markers)

    @cached_property
    def title(self) -> str:
        """The rest of the page is not parsed for it."""
        end = self._find(b"</title")
        return title_of(self._parse(self.body[: max(end, 0)]))

    @cached_property
    def heading(self) -> str:
        """Returns the text of the first `h1`, found without a parse."""
        opening = self._find(b"<h1")
        start = self._lowered.find(b">", opening) + 1
        end = self._lowered.find(b"</h1", start, start + 4_000)
        if opening < 0 or end < 0:
            return ""
        source = self.body[start:end]
        if source.isascii():
            return one_line(html.unescape(_TAG.sub(" ", source.decode())))
        encoding = self._parse(self.body[:_PRESCAN]).encoding
        return one_line("".join(each.text for each in turbohtml.parse(source, encoding=encoding).select("html")))

    @cached_property
    def refresh(self) -> tuple[str, str] | None:
        """Returns where a meta refresh leads, and the page's `base`, which may be empty."""
        if not (self.mentions(b"refresh") and self.mentions(b"http-equiv")):
            return None
        tree = self._as_shown()
        for meta in tree.select("meta[http-equiv]"):
            if (meta.attr("http-equiv") or "").strip().lower() == "refresh":
                href = refresh_target(meta.attr("content") or "")
                return (href, base_href(tree) or "") if href else None
        return None

    @cached_property
    def anchors(self) -> frozenset[str]:
        read_anchors(self._parse(self.body), document := Document(""))
        return frozenset(document.anchors)

    @cached_property
    def content(self) -> Content:
        tree = self._as_shown()
        scripted = bool(tree.select("script, frame, iframe, object, embed"))
        password = any((each.attr("type") or "").lower() == "password" for each in tree.iter_elements("input"))
        tree.remove(_UNSEEN)
        media = frozenset(each.html for each in tree.select(_MEDIA))
        blank = any(not each.text.strip() for each in tree.select(_MOUNTS))
        tree.remove(_DRAWINGS)
        return Content(" ".join(_passages(tree)), scripted, blank, password, media)

    @cached_property
    def main(self) -> MainPart:
        part = main_element(self._as_shown())
        pictures, players, articles, buttons = (
            len(part.select(each))
            for each in ("img, svg", _PLAYERS, "article", "button, input[type=submit i], input[type=button i]")
        )
        fields = sum(map(_is_typed_in, part.select("input, textarea")))
        has_captcha = part.select_one(_CAPTCHAS) is not None
        takes_message = fields > 1 or part.select_one(_MESSAGE_FIELDS) is not None
        part.remove(_DRAWINGS)
        text = " ".join(_passages(part))
        part.remove("a[href]")
        return MainPart(text, _passages(part), pictures, players, articles, buttons, fields, has_captcha, takes_message)

    @cached_property
    def opening(self) -> Opening:
        """Returns as much of the main part as a signature takes. The rest is parsed only if the start is too thin."""
        starts = (self._find(each, _LONGEST_OPENING) for each in (b"<main", b'role="main"', b"<h1"))
        start = next((each for each in starts if each >= 0), 0)
        for end in (*(start + LONGEST_TEXT * each for each in _BYTES_A_CHARACTER), _LONGEST_OPENING):
            part = main_element(self._as_shown(end))
            headings = [each.text for each in part.select("h1, h2, h3")]
            articles, with_links = len(part.select("article")), len(" ".join(part.stripped_strings))
            part.remove(f"a[href], {_DRAWINGS}")
            without_links = " ".join(part.stripped_strings)
            is_indented = "  " in without_links or "\t" in without_links
            prose = one_line(without_links, 2 * LONGEST_TEXT) if is_indented else without_links
            if len(prose) >= LONGEST_TEXT or end >= len(self.body):
                break
        return Opening(prose, headings, with_links - len(without_links), articles)

    @property
    def has_much_to_read(self) -> bool:
        """Most pages have, which spares them the rules for walls and shells."""
        return len(self.body) > LONGEST_TEXT and len(self.opening.prose) >= LONGEST_TEXT

    @cached_property
    def addresses(self) -> list[bytes]:
        """Returns what the page links to and loads, as written, found without a parse."""
        return list(dict.fromkeys(_ADDRESS.findall(self._lowered)))

    @cached_property
    def prose_length(self) -> int:
        """Returns how many characters the page itself says, without its menus and links."""
        return sum(map(len, self.main.prose))

    @cached_property
    def scripts(self) -> frozenset[str]:
        """Returns the file name of each script that the page loads."""
        sources = (each.attr("src") or "" for each in self._parse(self.body).select("script[src]"))
        return frozenset(source.rpartition("/")[2] for source in sources)

    def _as_shown(self, end: int = sys.maxsize) -> turbohtml.Document:
        """To a browser that runs scripts a `noscript` is plain text, and our parser may move its content out of it."""
        source, has_noscript = self.body[:end], self._find(b"<noscript", end) >= 0
        return self._parse(_NOSCRIPT.sub(rb"<\1noframes", source) if has_noscript else source)

    def _parse(self, source: bytes) -> turbohtml.Document:
        return parse_page(
            source, xml=format_of_reply(self._content_type) is XHTML, encoding=charset_of(self._content_type)
        )
