"""What the text formats share: a link is a stretch of the text, and is mended by writing over that."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from weblinks.core.edits import Edit, Lines, applied, text_patch
from weblinks.core.errors import Unreadable
from weblinks.core.formats.extract import Document
from weblinks.core.formats.fragments import ANY_ANCHOR
from weblinks.core.formats.html_edits import Unmendable
from weblinks.core.formats.quoting import narrowed
from weblinks.core.text import STRAY_BYTE, decode, has_stray_bytes, one_line

if TYPE_CHECKING:
    from weblinks.core.formats.patching import HrefChooser, Patched

_LONE_RETURN = re.compile(r"\r(?!\n)")


class Written(NamedTuple):
    """A link whose destination is written at `[start:end]`."""

    start: int
    end: int
    href: str
    label: str = ""
    spell: Callable[[str], str] = str  # how another href has to be written in that place


@dataclass
class TextDocument(Document):
    """A document whose links have their labels as text, since they are no elements."""

    link_labels: list[str] = field(default_factory=list)

    def text_of(self, index: int) -> str:
        return one_line(self.link_labels[index])


def document_of(links: Iterable[tuple[int, str, str]], anchors: dict[str, int] | None = None) -> TextDocument:
    """Each link is a line, an href and a label. Without `anchors`, fragments into the document are not judged."""
    lines, hrefs, labels = map(list, tuple(zip(*links, strict=True)) or ((), (), ()))
    anchors = {ANY_ANCHOR: 0} if anchors is None else anchors
    return TextDocument("utf-8", lines, hrefs, [None] * len(lines), anchors=anchors, link_labels=labels)


def on_lines(text: str, links: Iterable[Written]) -> Iterator[tuple[int, str, str]]:
    line_at = Lines(text).at
    return ((line_at(each.start), each.href, each.label) for each in links)


def readable(text: str) -> str:
    """Returns a text of the same length that a parser takes: with no stray byte, and no line that ends in CR alone."""
    if has_stray_bytes(text):
        text = STRAY_BYTE.sub("\ufffd", text)
    return _LONE_RETURN.sub("\n", text) if "\r" in text else text


def text_in(data: bytes) -> str:
    try:
        text = decode(data).content
    except UnicodeError:
        raise Unreadable("it is cut short, or is not in the encoding that its first bytes name") from None
    if "\0" in text[:1024]:
        raise Unreadable("binary data, or UTF-16 without a byte order mark")
    return readable(text)


def blank(text: str) -> str:
    """Returns spaces in place of all but the line breaks, so that every offset and line still holds."""
    return "\n".join(" " * len(line) for line in text.split("\n"))


def blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The spans must come in the order of their starts, and may overlap."""
    pieces, read = list[str](), 0
    for start, end in spans:
        if end > read:
            pieces += (text[read:start], blank(text[max(start, read) : end]))
            read = end
    return "".join(pieces) + text[read:]


def respelt(text: str, links: Iterable[Written], new: Mapping[str, str]) -> list[Edit]:
    changed = (each for each in links if each.href in new)
    return [narrowed(each.start, text[each.start : each.end], each.spell(new[each.href])) for each in changed]


def patched_text(
    data: bytes,
    choose: "HrefChooser",
    read: Callable[[str], Document],
    edits_for: Callable[[str, Mapping[str, str]], list[Edit]],
) -> "Patched | None":
    """Patches a text in any of these formats, and proves the patch by reading the result."""
    from weblinks.core.formats.patching import Patched  # a scan need not load it

    text, file = text_in(data), decode(data)
    document = read(text)
    if not (new := choose(document)):
        return None
    edits = edits_for(text, new)
    if sorted(read(applied(text, edits)).hrefs) != sorted(new.get(each, each) for each in document.hrefs):
        raise Unmendable("a new URL cannot be written there so that it reads back the same")
    return Patched(text_patch("The file", data, file, edits), file.content, edits)
