"""Users' text files, and the words of our messages."""

import re
from typing import NamedTuple

from w3lib.encoding import read_bom

STRAY_BYTE = re.compile("[\ud800-\udfff]")


class Text(NamedTuple):
    """A file's text, with what it takes to write the same bytes again."""

    content: str
    encoding: str
    bom: bytes

    def encode(self) -> bytes:
        return self.bom + self.content.encode(self.encoding, self.errors)

    @property
    def errors(self) -> str:
        return _errors(self.encoding)


def decode(data: bytes, encoding: str = "utf-8") -> Text:
    """Reads by the byte order mark, else as `encoding`. Bytes that it does not allow are kept as surrogates."""
    marked, bom = read_bom(data)
    encoding, bom = marked or encoding, bom or b""
    return Text(data[len(bom) :].decode(encoding, _errors(encoding)), encoding, bom)


def _errors(encoding: str) -> str:
    return "surrogatepass" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"


def counted(number: int, noun: str, plural: str = "") -> str:
    """`counted(1200, "page")` is "1,200 pages"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def one_line(text: str, limit: int = 200) -> str:
    """Folds the white space of a title or a link's text, and cuts it to a length that can be shown."""
    line = " ".join(text[: limit * 20].split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def has_stray_bytes(text: str) -> bool:
    """Tells whether it holds bytes that could not be decoded, which SQLite cannot store."""
    try:
        if not text.isascii():
            text.encode()  # which is several times as fast as a search
    except UnicodeEncodeError:
        return True
    return False
