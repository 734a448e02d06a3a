"""A small signature of a text in any script, from which the text cannot be read back, and how alike two are."""

import re
import string
import struct
import unicodedata
from collections import Counter
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, Self
from zlib import crc32

LONGEST_TEXT = 3_000  # characters; the start of a page says what it is about
_KEYWORDS, _PHRASES, _NUMBERS = 80, 80, 16
_SHORTEST_KEYWORD, _LONG_WORD = 4, 8  # letters
_SIZES = struct.Struct("<HBBB")

_FULL_STOP = re.compile(rb"\.(?:(?<!\d\.)|(?!\d))")  # but not the one in `1.2`
_ASCII_MARKS = string.punctuation.replace(".", "").encode()
_MARKS_TO_SPACES = bytes.maketrans(_ASCII_MARKS, b" " * len(_ASCII_MARKS))
_OTHER_MARKS = re.compile(
    "[\x80-\xbf\u060c\u061b\u061f\u0964\u0965\u0f0b\u1361\u2000-\u2bff\u3000-\u3003\u3008-\u301f\u30fb]"
)
# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces between words, and Korean none before its endings.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af]+")
_HIRAGANA = re.compile("[\u3040-\u309f]")  # in which Japanese writes its grammar


class Signature(NamedTuple):
    """Holds only hashes. A stored signature can be compared only with one that was made in the same way."""

    length: int  # how many different words the text has
    keywords: tuple[int, ...]  # its most telling words, by how often they come and how long they are
    phrases: tuple[int, ...]  # an even sample of its runs of three words: those with the lowest hashes
    numbers: tuple[int, ...]  # its first words that start with a digit, such as a version

    def pack(self) -> bytes:
        """Returns at most 517 bytes."""
        sizes = len(self.keywords), len(self.phrases), len(self.numbers)
        return _SIZES.pack(self.length, *sizes) + struct.pack(
            _layout(*sizes), *self.keywords, *self.phrases, *self.numbers
        )

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        length, keywords, phrases, numbers = _SIZES.unpack_from(packed)
        hashes = struct.unpack_from(_layout(keywords, phrases, numbers), packed, _SIZES.size)
        return cls(length, hashes[:keywords], hashes[keywords : keywords + phrases], hashes[keywords + phrases :])


def _layout(keywords: int, phrases: int, numbers: int) -> str:
    return f"<{keywords}H{phrases}I{numbers}H"


def words_of(text: str) -> list[bytes]:
    """Returns the words in lower case. In a script without spaces, each two neighbouring letters count as a word."""
    if not text.isascii():
        text = _UNSPACED.sub(_in_pairs, _OTHER_MARKS.sub(" ", unicodedata.normalize("NFKC", text)))
    spaced = text.casefold().encode(errors="replace").translate(_MARKS_TO_SPACES)
    return _FULL_STOP.sub(b" ", spaced.replace(b". ", b"  ")).split()


def _in_pairs(run: re.Match[str]) -> str:
    letters = run[0]
    return f" {' '.join(map(str.__add__, letters, letters[1:])) or letters} "


@lru_cache(maxsize=20_000)
def word_weight(word: bytes) -> int:
    """Returns how much a word tells of a subject. Every language keeps its shortest words for grammar."""
    letters = word.decode()
    if _UNSPACED.match(letters):
        return 0 if _HIRAGANA.search(letters) else (3 * len(letters)) ** 2
    return min(len(letters), _LONG_WORD) ** 2 if len(letters) >= _SHORTEST_KEYWORD else 0


def word_hash(word: bytes) -> int:
    return crc32(word) & 0xFFFF


def signature_of(text: str) -> Signature:
    words = words_of(text[:LONGEST_TEXT])
    counts = Counter(words)
    scores = {word: count * weight for word, count in counts.items() if (weight := word_weight(word))}
    keywords = sorted(scores, key=scores.__getitem__, reverse=True)[:_KEYWORDS]
    numbers = (word for word in counts if word[:1].isdigit())
    phrases = set(map(crc32, map(b"".join, zip(words, words[1:], words[2:], strict=False))))
    return Signature(
        len(counts),
        tuple(map(word_hash, keywords)),
        tuple(sorted(phrases)[:_PHRASES]),
        tuple(map(word_hash, islice(numbers, _NUMBERS))),
    )


def same_topic(one: Signature, other: Signature) -> float:
    """Returns from 0 to 1 how far both dwell on the same words. It outlasts a rewriting."""
    ours, theirs = _weights(one), _weights(other)
    shared = sum(weight * theirs.get(word, 0) for word, weight in ours.items())
    sizes = sum(each * each for each in ours.values()) * sum(each * each for each in theirs.values())
    return float(shared / sizes**0.5) if sizes else 0


def _weights(signature: Signature) -> dict[int, float]:
    return {word: (rank + 4) ** -0.5 for rank, word in enumerate(signature.keywords)}


def same_wording(one: Signature, other: Signature) -> float:
    """Returns the share of all their phrases that both have. Unrelated texts have next to none."""
    ours, theirs = _comparable_phrases(one, other)
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else 0


def kept_wording(old: Signature, new: Signature) -> float:
    """Returns the share of the old text's phrases that the new one has, however much was added."""
    ours, theirs = _comparable_phrases(old, new)
    return len(ours & theirs) / len(ours) if ours else 0


def _comparable_phrases(one: Signature, other: Signature) -> tuple[set[int], set[int]]:
    """A full sample says nothing of the hashes above its last, so both are cut there."""
    limit = min((each.phrases[-1] for each in (one, other) if len(each.phrases) == _PHRASES), default=1 << 32)
    return {each for each in one.phrases if each <= limit}, {each for each in other.phrases if each <= limit}


def same_numbers(one: Signature, other: Signature) -> float:
    """Returns the share of their numbers that both have, or 1 if neither has any. It tells editions of a text apart."""
    ours, theirs = set(one.numbers), set(other.numbers)
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else 1


def similarity(one: Signature, other: Signature) -> float:
    """Returns from 0 to 1 how alike two texts are, for ranking the pages that may be a remembered one."""
    return (same_topic(one, other) + same_wording(one, other)) / 2 * (0.8 + 0.2 * same_numbers(one, other))
