"""The table of document formats. A scan, a live crawl, `fix` and the sources all look a file's format up here."""

from enum import StrEnum
from functools import cache, lru_cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from weblinks.core.formats.extract import Document
    from weblinks.core.formats.patching import HrefChooser, Patched


class Role(StrEnum):
    PAGE = "page"
    STYLESHEET = "stylesheet"
    INCLUDE = "include"  # a part of pages, which their server puts in
    IMAGE = "image"  # one that may hold links
    FEED = "feed"  # or a sitemap: it lists pages whether or not a reader can get to them
    ATTACHMENT = "attachment"  # a PDF or an office file, which we can read but not mend
    # Markdown or another text that is read. By its name alone it is a file, since a site of HTML leaves it unread.
    TEXT = "text"
    FILE = "file"
    # It can be linked to, but is neither read nor judged: a dot-file, an excluded file, our own output.
    ASIDE = "aside"


READ_ROLES = (Role.PAGE, Role.INCLUDE, Role.STYLESHEET, Role.IMAGE, Role.FEED, Role.ATTACHMENT, Role.TEXT)
_function = cache(lambda name: resolve_name(f"{__package__}.{name}"))


class Format(NamedTuple):
    """Its reader and patcher are given by name, so that a command loads only the parsers that it needs."""

    role: Role
    extensions: tuple[str, ...] = ()
    media_types: tuple[str, ...] = ()
    reader: str | None = None
    patcher: str | None = None
    place: str = "line"  # what the number of a link's place counts
    cost: int = 1  # of reading a byte, as a multiple of HTML's

    def place_at(self, number: int | None) -> str:
        """Returns a link's place in words, such as `line 3` or `slide 3`."""
        return f"{self.place} {number}" if number else ""

    def read(self, data: bytes, encoding: str | None = None) -> "Document":
        """Returns the links and anchors in `data`. `encoding` is the one that a server declared."""
        document: Document = _function(self.reader)(data, encoding=encoding)
        return document

    def patch(self, data: bytes, choose: "HrefChooser") -> "Patched | None":
        """Returns the patch that writes the chosen hrefs, or None if no link is to change. Raises Unmendable."""
        patched: Patched | None = _function(self.patcher)(data, choose)
        return patched


HTML = Format(Role.PAGE, (".htm", ".html"), ("text/html",), "extract:read_page", "patching:patched_page")
SHTML = Format(Role.PAGE, (".shtm", ".shtml"), (), "extract:read_shtml", "patching:patched_page")
XHTML = Format(Role.PAGE, (".xhtml",), ("application/xhtml+xml",), "extract:read_xhtml", "patching:patched_xhtml")
# A scan reads one only if a page includes it.
PAGE_PART = Format(Role.FILE, (".inc", ".ssi"), (), "extract:read_page", "patching:patched_page")
CSS = Format(Role.STYLESHEET, (".css",), ("text/css",), "extract:read_stylesheet", "patching:patched_stylesheet")
SVG = Format(Role.IMAGE, (".svg",), ("image/svg+xml",), "xml_links:read_xml", "xml_links:patched_xml")
FEED = Format(
    Role.FEED,
    (".xml", ".rss", ".atom", ".rdf"),
    ("application/xml", "text/xml", "application/rss+xml", "application/atom+xml", "application/rdf+xml"),
    "xml_links:read_xml",
    "xml_links:patched_xml",
)
_OFFICE, _OPEN = "application/vnd.openxmlformats-officedocument.", "application/vnd.oasis.opendocument."
ATTACHMENTS = tuple(
    Format(Role.ATTACHMENT, extensions, (media_type,), reader, place=place)
    for extensions, media_type, reader, place in (
        ((".pdf",), "application/pdf", "pdf:read_pdf", "page"),
        ((".docx", ".docm", ".dotx"), _OFFICE + "wordprocessingml.document", "office:read_office", "page"),
        ((".xlsx", ".xlsm", ".xltx"), _OFFICE + "spreadsheetml.sheet", "office:read_office", "sheet"),
        ((".pptx", ".pptm", ".ppsx"), _OFFICE + "presentationml.presentation", "office:read_office", "slide"),
        ((".odt", ".ott"), _OPEN + "text", "office:read_open_document", "page"),
        ((".ods",), _OPEN + "spreadsheet", "office:read_open_document", "sheet"),
        ((".odp",), _OPEN + "presentation", "office:read_open_document", "slide"),
        ((".odg",), _OPEN + "graphics", "office:read_open_document", "page"),
    )
)
# These may hold links, but have no reader. They are here so that the summary can count them.
UNREAD = Format(Role.FILE, (".doc", ".xls", ".ppt", ".pps", ".rtf", ".epub", ".swf", ".php", ".asp", ".aspx", ".jsp"))
MARKDOWN = Format(
    Role.FILE,
    (".md", ".markdown", ".mdx"),
    (),
    "texts.markdown:read_markdown",
    "texts.markdown:patched_markdown",
    cost=10,
)
RST = Format(Role.FILE, (".rst",), (), "texts.rst:read_rst", "texts.rst:patched_rst", cost=10)
NOTEBOOK = Format(Role.FILE, (".ipynb",), (), "texts.notebook:read_notebook", cost=10)
PLAIN_TEXT = Format(Role.FILE, (".txt",), (), "texts.plain:read_plain", "texts.plain:patched_plain")
TEXT_FORMATS = (MARKDOWN, RST, NOTEBOOK, PLAIN_TEXT)
UNKNOWN_FORMAT = Format(Role.FILE)
FORMATS = (HTML, SHTML, XHTML, PAGE_PART, CSS, SVG, FEED, *ATTACHMENTS, UNREAD, *TEXT_FORMATS)

PAGE_EXTENSIONS = tuple(extension for each in FORMATS if each.role is Role.PAGE for extension in each.extensions)
_BY_EXTENSION = {extension: each for each in FORMATS for extension in each.extensions}
_BY_MEDIA_TYPE = {media_type: each for each in FORMATS for media_type in each.media_types}


def format_of(path: str) -> Format:
    return _BY_EXTENSION.get(path[path.rfind(".") :].lower(), UNKNOWN_FORMAT)


@lru_cache(maxsize=100)
def format_of_reply(content_type: str) -> Format:
    """A reply without a type may be HTML, since browsers then look at its first bytes."""
    media_type = content_type.replace(",", ";").replace(" ", ";").partition(";")[0].lower()
    return _BY_MEDIA_TYPE.get(media_type, UNKNOWN_FORMAT) if content_type else HTML


def is_text(path: str) -> bool:
    return format_of(path) in TEXT_FORMATS


def role_of(path: str) -> Role:
    return format_of(path).role
