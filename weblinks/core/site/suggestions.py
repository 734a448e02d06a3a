"""What a faulty link was probably meant to be. Where several answers are as good, there is none."""

import posixpath
import re
import unicodedata
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from enum import StrEnum, auto
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote, unquote

from weblinks.core.affixes import shared_end
from weblinks.core.formats.table import Role, is_text, role_of
from weblinks.core.site.hosting import Hosting
from weblinks.core.site.resources import Problem
from weblinks.core.urls.href_style import climbs_out, relative_href, respelt
from weblinks.core.urls.parts import href_parts
from weblinks.core.urls.whatwg import decoded_path, web_url

# Top-level domains that are seldom also a file's extension.
_DOMAINS = "com|org|net|edu|gov|int|info|biz|io|dev|eu|uk|us|ca|au|nz|ie|de|fr|nl|be|ch|at|it|es|se|no|dk|fi|jp|ru"
_HOST = re.compile(rf"(www\d?(\.[\w-]+){{2,}}|([\w-]+\.)+({_DOMAINS}))([/?#]|$)", re.IGNORECASE)
_MAIL = re.compile(rf"[\w.+-]+@([\w-]+\.)+({_DOMAINS})(\?|$)", re.IGNORECASE)
_NO_COLON = re.compile(r"(https?|ftp);?//(?=\w)", re.IGNORECASE)
_PAGE_LIKE = ("", ".php", ".asp", ".aspx", ".jsp", ".cgi", ".md", ".rst")
# Comparing two anchors takes about 50 µs, so only so many are compared, for only so many fragments.
_NEIGHBOURS, _NEAR_FRAGMENTS, _NEAR_LENGTH = 3, 1_000, 200
_NEAR, _CLEARLY_NEARER = 0.8, 0.05
_NAMESAKES = 50  # a name that more files have says nothing about which was meant


class Reason(StrEnum):
    """Why a suggestion is made. The store keeps these keys."""

    LETTER_CASE = auto()  # always of the one candidate
    COMPOSITION = auto()
    EXTENSION = auto()
    FOLDER = auto()
    ANCHOR = auto()
    SCHEME = auto()
    SPACES = auto()
    ESCAPING = auto()
    INVISIBLE = auto()
    SITE_FILE = auto()
    BASE_URL = auto()


_IN_WORDS = {
    Reason.LETTER_CASE: "another letter case",
    Reason.COMPOSITION: "the same name with its accents composed otherwise, as on macOS",
    Reason.EXTENSION: "another extension",
    Reason.FOLDER: "the same name in another folder",
    Reason.ANCHOR: "a near anchor",
    Reason.SCHEME: "a forgotten scheme",
    Reason.SPACES: "stray spaces",
    Reason.ESCAPING: "the file's name has a # or a ?",
    Reason.INVISIBLE: "an invisible character",
    Reason.SITE_FILE: "the site's own file of that name",
    Reason.BASE_URL: "the link climbs above the root",
}


class Suggestion(NamedTuple):
    text: str  # the href to write instead; for BASE_URL, advice
    reason: Reason

    def columns(self) -> tuple[str, str, str]:
        """Returns the `suggestion`, `detail` and `reason` of a problem."""
        return self.text, _IN_WORDS[self.reason], self.reason.value


_SET_BASE_URL = Suggestion("set base_url to where the folder is published", Reason.BASE_URL)


def replacement(problem: Problem) -> Suggestion | None:
    """Returns the exact href that would mend a faulty link, in the link's own style, with the rule that found it."""
    if problem.suggestion and problem.reason and problem.reason != Reason.BASE_URL:
        return Suggestion(problem.suggestion, Reason(problem.reason))
    return None


def for_invalid_url(href: str) -> Suggestion | None:
    mended = re.sub(r"(?<=//)\s+|(?<!\s)\s++(?=[./]|$)|(?<=\.)\s+", "", href)
    return Suggestion(mended, Reason.SPACES) if web_url(mended) else None


class FileSuggester:
    """Suggests the file that a broken link meant. It indexes the site's names when it first needs them."""

    def __init__(self, files: Iterable[str], hosting: Hosting) -> None:
        self._files, self._hosting = files, hosting
        self._found: dict[str, tuple[str, Reason] | None] = {}
        self._by_stem: dict[str, dict[str, list[str]]] = {}  # by folder, for those that have been looked into

    def for_missing(self, href: str, asked: str, folder: str) -> Suggestion | None:
        if misread := self._misread(href, asked):
            return misread
        if asked not in self._found:
            self._found[asked] = self._find(asked)
        path, reason = self._found[asked] or (None, None)
        if reason not in (Reason.LETTER_CASE, Reason.COMPOSITION):
            if _MAIL.match(href):
                return Suggestion("mailto:" + href, Reason.SCHEME)
            if slip := _NO_COLON.match(href):
                return Suggestion(f"{slip[1]}://{href[slip.end() :]}", Reason.SCHEME)
            if _HOST.match(href):
                return Suggestion("https://" + href, Reason.SCHEME)
            if not self._hosting.has_base_url and climbs_out(href, folder):
                return _SET_BASE_URL
        mended = path and respelt(href, asked, path, folder)
        return Suggestion(mended, reason) if mended and reason else None

    def _misread(self, href: str, asked: str) -> Suggestion | None:
        """Finds the file whose name the link seems to have, although a browser reads another."""
        rest = href_parts(href)[2]
        for end in (len(rest), rest.rfind("#")) if rest else ():  # a true fragment may follow the name
            if end > 0 and self._hosting.serve(name := asked + decoded_path(rest[:end])) == name:
                escaped = rest[:end].replace("#", "%23").replace("?", "%3F")
                return Suggestion(href.removesuffix(rest) + escaped + rest[end:], Reason.ESCAPING)
        if not asked.isprintable() and self._hosting.serve(_as_it_looks(asked)) and _as_it_looks(href) != href:
            return Suggestion(_as_it_looks(href), Reason.INVISIBLE)
        return None

    def for_file_link(self, href: str, folder: str) -> Suggestion | None:
        _, path, rest = href_parts(href)
        found = self._elsewhere(decoded_path(path))
        return Suggestion(relative_href(folder, found) + rest, Reason.SITE_FILE) if found else None

    def _find(self, asked: str) -> tuple[str, Reason] | None:
        if same := self._in_any_case(asked):
            return (same[0], _difference(asked, same[0])) if len(same) == 1 else None
        stem, extension = posixpath.splitext(_folded(asked).rstrip("/"))
        role = Role.PAGE if extension in _PAGE_LIKE else _family(extension)
        others = [path for path in self._with_stem(stem) if _family(path) is role and self._hosting.serve(path)]
        if role is Role.PAGE and self._hosting.files:  # in a repository, the pages are the texts
            others += filter(is_text, self._with_stem(stem))
        if len(others) == 1:
            return others[0], Reason.EXTENSION
        found = self._elsewhere(asked)
        return (found, Reason.FOLDER) if found else None

    def _in_any_case(self, asked: str) -> list[str]:
        """Returns the paths that are served, and differ from `asked` in letter case alone."""
        name = _folded(asked).rstrip("/")
        stems = (posixpath.splitext(path)[0] for path in self._with_stem(name))  # for extensionless URLs
        paths = {*self._with_stem(posixpath.splitext(name)[0]), *self._folders.get(name, ()), *stems}
        slash = asked[len(asked.rstrip("/")) :]
        return [path + slash for path in paths if _folded(path) == name and self._hosting.serve(path + slash)]

    def _elsewhere(self, asked: str) -> str | None:
        """Returns the file of that name whose folders end most like those of `asked`."""
        wanted = _folded(asked).split("/")
        by_likeness = defaultdict(list)
        namesakes = self._by_name.get(wanted[-1], ())
        for path in namesakes if len(namesakes) <= _NAMESAKES else ():
            by_likeness[shared_end(wanted, _folded(path).split("/"))].append(path)
        likeness = max(by_likeness, default=0)
        best = by_likeness[likeness]
        # Any folder has an index, so that name alone says nothing.
        is_telling = likeness > 1 or not wanted[-1].startswith(("index.", "default."))
        return best[0] if len(best) == 1 and is_telling and self._hosting.serve(best[0]) else None

    def _with_stem(self, stem: str) -> list[str]:
        """Returns the files that have this folded path before their extension."""
        if (folder := stem.rpartition("/")[0]) not in self._by_stem:
            files = (path for each in self._folders.get(folder, ()) for path in self._by_folder[each])
            self._by_stem[folder] = _indexed(files, lambda path: posixpath.splitext(path)[0])
        return self._by_stem[folder].get(stem, [])

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in self._files:
            index[path.rpartition("/")[0]].append(path)
        return index

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return _indexed(self._files, lambda path: path.rpartition("/")[2])

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        return _indexed(self._by_folder, str)


class AnchorSuggester:
    """Suggests the anchor that a fragment meant. Past a limit, it tries only letter case."""

    def __init__(self, anchors_of: Callable[[str], Collection[str]]) -> None:
        self._anchors_of = anchors_of
        self._indexes: dict[str, tuple[dict[str, list[str]], list[str], list[str]]] = {}
        self._found: dict[tuple[str, str], tuple[str, Reason] | None] = {}

    def for_missing(self, href: str, page: str) -> Suggestion | None:
        address, _, fragment = href.partition("#")
        fragment, mark, text = fragment.partition(":~:")
        key = (page, _folded(wanted := unquote(fragment)))
        if key not in self._found:
            self._found[key] = self._find(*key)
        if found := self._found[key]:
            anchor = quote(found[0], safe="/?:@!$&'()*+,;=") if "%" in fragment + found[0] else found[0]
            reason = _difference(wanted, found[0]) if found[1] is Reason.LETTER_CASE else found[1]
            return Suggestion(f"{address}#{anchor}{mark}{text}", reason)
        return None

    def _find(self, page: str, wanted: str) -> tuple[str, Reason] | None:
        if page not in self._indexes:
            index = _indexed(self._anchors_of(page), str)
            self._indexes[page] = index, sorted(index), sorted(name[::-1] for name in index)
        anchors, forwards, backwards = self._indexes[page]
        name, reason = wanted, Reason.LETTER_CASE
        if wanted not in anchors and len(self._found) < _NEAR_FRAGMENTS and len(wanted) <= _NEAR_LENGTH:
            # One slip leaves either the start or the end whole, so the anchor sorts near in one of the two orders.
            near = {*_neighbours(forwards, wanted), *(each[::-1] for each in _neighbours(backwards, wanted[::-1]))}
            name, reason = _nearest(wanted, near) or wanted, Reason.ANCHOR
        return (anchors[name][0], reason) if len(anchors.get(name, ())) == 1 else None


def _as_it_looks(text: str) -> str:
    return "".join(filter(str.isprintable, text.replace("\xa0", " "))).strip()


def _family(path: str) -> Role:
    """Whether we can read a file does not bear on whether `logo.svg` may stand for `logo.png`."""
    return role if (role := role_of(path)) in (Role.PAGE, Role.STYLESHEET) else Role.FILE


def _neighbours(ordered: list[str], name: str) -> list[str]:
    index = bisect(ordered, name)
    return ordered[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS]


def _nearest(wanted: str, names: Iterable[str]) -> str | None:
    from difflib import SequenceMatcher

    numbers = re.findall(r"\d+", wanted)  # `note-12` is not a slip for `note-13`
    names = [name for name in names if re.findall(r"\d+", name) == numbers]
    # Nor is `java.nio` one for `java.io`, in a page that has `java.nio.file`.
    longer = [name for name in names if name.startswith(wanted)]
    if len(longer) == 1 and len(longer[0]) <= 2 * len(wanted):
        return longer[0]
    if longer:
        names = [name for name in longer if len(name) == len(wanted) + 1]
    scores, matcher = [(0.0, ""), (0.0, "")], SequenceMatcher(None, "", wanted)
    for name in names:
        matcher.set_seq1(name)
        if matcher.quick_ratio() >= _NEAR - 2 * _CLEARLY_NEARER:  # an upper bound, which rules out most names
            scores.append((matcher.ratio(), name))
    (second, _), (best, name) = sorted(scores)[-2:]
    return name if best >= _NEAR and best - second >= _CLEARLY_NEARER else None


def _difference(asked: str, found: str) -> Reason:
    """Tells how two names differ that fold alike. Copying a site may recompose its names, so that is no safe mend."""
    return Reason.LETTER_CASE if asked.lower() == found.lower() else Reason.COMPOSITION


def _folded(path: str) -> str:
    """Folds a name as Windows and macOS do when they compare two."""
    return path.lower() if path.isascii() else unicodedata.normalize("NFC", path).lower()


def _indexed(names: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    for name in names:
        index.setdefault(key(_folded(name)), []).append(name)
    return index
