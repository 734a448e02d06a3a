"""The parts of a text that are HTML, Markdown links or code, rather than prose.

Notes are fragments of any of these, so no one parser reads them. Every search here either consumes what it has read
or cannot be repeated over the same stretch, which keeps the time linear whatever the text.
"""

import re
from collections.abc import Iterator
from functools import cache
from heapq import merge

Span = tuple[int, int]

_SAME_PARAGRAPH = r"\n(?![ \t\r]*+\n)"
_ATTRIBUTES = r"""(?:\s++[\w:@-]++)+\s*+=(?:(?<==)\s*+(?:"[^"]*+"|'[^']*+')|[^<>=]++|=){0,400}+>"""
_VERBATIM = "a|code|pre|script|style|textarea|title|kbd|samp|tt|xmp"
_LINK_TEXT = rf"(?:[^\[\]\n]++|\[[^\[\]\n]*+\]|{_SAME_PARAGRAPH})*+\]"
_LINK_TARGET = r"""\(\s*+(?:<[^<>\n]*+>|(?:[^\s()]++|\([^\s()]*+\))*+)\s*+(?:"[^"\n]*+"|'[^'\n]*+')?\s*+\)"""
_NEXT_ANCHOR = re.compile(r"<(/?)[aA](?=[\s>])")
_HREF = re.compile(r"\shref\s*=", re.IGNORECASE)
_REST_OF_LINE = re.compile(r"(?:[^<\n]++|<(?![aA]\s))*+")
_FRONT_MATTER = re.compile(r"(---|\+\+\+)\r?\n.*?\n\1(?!\S)", re.DOTALL)
_INDENTED = re.compile(r"(?:\A|\n\r?\n)(?: {4}|\t)[^\n]*+(?:\n(?:\r?\n)*+(?: {4}|\t)[^\n]*+)*+")
_LIST_ITEM = re.compile(r"[ \t]|[-*+]\s|\d+[.)]\s|\[\^")


@cache
def _opener(markdown: bool, links: bool) -> re.Pattern[str]:
    """Each branch starts with a plain character, so that the engine skips the prose between without trying them."""
    in_code = f"|{_SAME_PARAGRAPH}" if markdown else ""  # elsewhere a backtick is often an opening quote
    branches = [
        rf"<(?:(?P<element>(?i:{_VERBATIM}))(?:{_ATTRIBUTES}|\s*+>)|[A-Za-z][\w:-]*+{_ATTRIBUTES}"
        r"|(?P<comment>!--)|(?P<instruction>\?)|![A-Za-z][^<>]*+>" + (r"|[A-Za-z]++:[^\s<>]*+>)" if markdown else ")"),
        r"`(?<!``)(?:(?<![^\n \t>]`)(?P<ticks>``++)(?=[^`\n]*+\n)"
        rf"|(?P<more>`*+)(?:[^`\n]++{in_code}|(?!`(?P=more)(?!`))`++)*+`(?P=more))",
        r"~(?<![^\n \t]~)(?P<tildes>~~++)" if markdown else r"~(?<![^\n]~)(?P<tildes>~~)(?=\w*+\s*?\n)",
    ]
    if links:
        by_label = r"|\[[^\[\]\n]*+\]" if markdown else ""
        branches.append(rf"\[{_LINK_TEXT}(?:{_LINK_TARGET}{by_label})")
    return re.compile("|".join(branches))


def markup_spans(text: str, markdown: bool = False) -> Iterator[Span]:
    """In the order of their starts. A Markdown file has more kinds: autolinks, indented code and front matter."""
    return merge(_inline(text, markdown), _blocks(text)) if markdown else _inline(text, markdown)


def _inline(text: str, markdown: bool) -> Iterator[Span]:
    opener = _opener(markdown, "](" in text or (markdown and "][" in text))
    never_closed: set[str] = set()
    end = 0
    while match := opener.search(text, end):
        end = match.end()
        if (match["element"] or "").lower() == "a":
            end = _anchor_end(text, match)
        elif (closer := _closer(match)) and closer not in never_closed:
            if closing := re.compile(closer, re.IGNORECASE).search(text, end):
                end = closing.end()
            else:
                never_closed.add(closer)
        yield match.start(), end


def _closer(opening: re.Match[str]) -> str | None:
    match opening.lastgroup:
        case "element":
            return rf"</{opening['element'].lower()}\s*>"
        case "comment":
            return "-->"
        case "instruction":
            return r"\?>"
        case "ticks" | "tildes" as fence:
            return rf"\n[ \t>]*+{opening[0][0]}{opening[fence]}++"
    return None


def _anchor_end(text: str, opening: re.Match[str]) -> int:
    following = _NEXT_ANCHOR.search(text, opening.end())
    if following and following[1]:
        return following.end()
    # Old pages leave `<a name=...>` open, and what follows that is still prose.
    rest = _HREF.search(opening[0]) and _REST_OF_LINE.match(text, opening.end())
    return (rest or opening).end()


def _blocks(text: str) -> Iterator[Span]:
    if front_matter := _FRONT_MATTER.match(text):
        yield front_matter.span()
    for block in _INDENTED.finditer(text):
        line_above = text.rfind("\n", 0, block.start()) + 1
        if not _LIST_ITEM.match(text, line_above, block.start()):  # else it is the item's next paragraph
            yield block.span()
