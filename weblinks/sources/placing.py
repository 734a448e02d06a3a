"""Finds the links of a generated site in its sources. Where it is in doubt, it finds nothing."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from weblinks.core.edits import Lines
from weblinks.core.formats.table import is_text
from weblinks.core.site.findings import WEBREF_STATES
from weblinks.core.site.resources import Kind, Problem
from weblinks.core.site.suggestions import Reason, Suggestion, replacement
from weblinks.core.sources.routes import by_path, by_title, route_of
from weblinks.core.sources.source_links import source_links
from weblinks.core.sources.tokens import find_tokens, token_for
from weblinks.core.text import decode
from weblinks.core.urls.href_style import relative_href
from weblinks.core.urls.parts import href_parts
from weblinks.core.urls.whatwg import decoded_path, encoded_path, web_url
from weblinks.sources.source import Source
from weblinks.store.inventory.pages import read_pages
from weblinks.store.register import webrefs

# These are links only to a generator: a relative one in reStructuredText, and the argument of a Hugo shortcode.
_FOR_A_GENERATOR = re.compile(
    r"""<([^\s<>`:]++)>`_ | ^\.\.[ ]_[^:\n]++:[ ]++([^\s:]++)[ \r]*+$
      | \{\{[<%][^{}\n]{0,200}?\b(?:(?:src|href|link|url)=|(?:rel)?ref[ ]++)"([^"\n]++)\"""",
    re.MULTILINE | re.VERBOSE,
)


class Place(NamedTuple):
    file: Path
    line: int
    href: str  # as the source has it
    is_mendable: bool = True


class Placer:
    """Holds which source each page comes from, and the links of the sources that it has read. Needs the open store."""

    def __init__(self, sources: Iterable[Source], root: Path | None, *, quick: bool = False) -> None:
        """When `quick`, it leaves out the sources that no page is named after."""
        files, built = (each for each in sources if each.kind == "file"), root and root.resolve()
        # Sphinx builds into the folder of its sources.
        self._sources = {
            each.path: each
            for each in files
            if built not in each.path.parents or built in (each.base, *each.base.parents)
        }
        self._titles = {path: title for path, title, _ in read_pages() if not is_text(path)}
        self._made = by_path(self._sources, self._titles)
        if quick:
            self._sources = {file: self._sources[file] for file, _ in self._made.values()}
        self._read_files: dict[Path, tuple[str, list[Place]]] = {}

    def placed(self, problems: Iterable[Problem]) -> Iterator[tuple[list[Problem], list[Place]]]:
        """Yields the problems that are one fault on one page, with their places in the sources."""
        groups = defaultdict(list)
        for problem in problems:
            groups[problem.page, problem.kind, problem.target, problem.fragment].append(problem)
        for (page, *_), group in groups.items():
            yield group, self._places(group) if group[0].href and page in self._titles else []

    def source_of(self, page: str) -> Path | None:
        return self._made[page][0] if page in self._made else by_title(self._titles.get(page, ""), self._spare)

    def _places(self, group: Sequence[Problem]) -> list[Place]:
        problem, hrefs = group[0], {_plain(each.href or "") for each in group}
        file = self.source_of(problem.page)
        written = self._read(file)[1] if file else []
        if problem.kind in (*WEBREF_STATES, Kind.OUTDATED_URL):
            ids = set(webrefs.ids_of(each.href or "" for each in group).values())
            hrefs |= {token_for(str(each)) for each in ids}
            return [each for each in written if _plain(each.href) in hrefs] or self._included(hrefs, ids)
        same = [each for each in written if _plain(each.href) in hrefs]
        if len(same) != len(group) and problem.page in self._made:
            same = [each for each in written if each in same or self._means(each, problem)]
        return same if len(same) <= len(group) else []  # else some of them work, and we cannot tell which

    def _included(self, hrefs: set[str], ids: set[int]) -> list[Place]:
        """A link of one page alone is none of the theme's. It may come from a source that another one includes."""
        if len({each.page for each in webrefs.read_uses(ids)}) != 1:
            return []
        places = [place for href in hrefs for place in self._in_spare_sources.get(href, ())]
        return places if len({each.file for each in places}) == 1 else []

    def _means(self, place: Place, problem: Problem) -> bool:
        """Tells whether the generator made the faulty link from this one, which names a source and not a page."""
        host, path, _ = href_parts(place.href)
        if host or ":" in path or decoded_path(place.href.partition("#")[2]) != decoded_path(problem.fragment or ""):
            return False
        root = self._made[problem.page][1]
        file = _joined(root if path.startswith("/") else place.file.parent, path) if path else place.file
        if not file.is_relative_to(root) or (problem.kind == Kind.MISSING_FILE and os.path.exists(file)):
            return False
        path = file.relative_to(root).as_posix()  # which Sphinx writes as it is for a missing image
        return route_of(path) == route_of(problem.target or "") or path == problem.href

    def suggestion(self, place: Place, problem: Problem) -> Suggestion | None:
        """Returns what to write in the source. A path that is right in the page is often wrong there."""
        host, path, rest = href_parts(place.href)
        is_relative = problem.kind == Kind.MISSING_FILE and not host and not path.startswith("/")
        if is_relative and (respelt := _in_its_case(place.file.parent, path)) not in (None, path):
            return Suggestion(f"{respelt}{rest}", Reason.LETTER_CASE)
        if not (found := replacement(problem)):
            return None
        if problem.kind == Kind.MISSING_FRAGMENT:
            return found._replace(text=place.href.partition("#")[0] + "#" + found.text.partition("#")[2])
        if is_relative and is_text(path) and found.reason is not Reason.SCHEME:
            built = posixpath.join(posixpath.dirname(problem.page), decoded_path(href_parts(found.text)[1]))
            if (meant := self.source_of(posixpath.normpath(built))) is None:
                return None
            return found._replace(text=relative_href(place.file.parent.as_posix(), meant.as_posix()) + rest)
        is_copied = _plain(place.href) == _plain(problem.href or "")
        # Once a relative path leads to a file among the sources, a generator may rewrite it.
        is_safe = not is_relative or found.reason in (Reason.LETTER_CASE, Reason.SCHEME)
        return found if is_copied and is_safe else None

    def _read(self, file: Path) -> tuple[str, list[Place]]:
        """Returns a source's title and its links."""
        if file not in self._read_files:
            try:
                text = decode(file.read_bytes(), self._sources[file].encoding).content
            except (OSError, UnicodeError):
                text = ""
            title, links = source_links(text, self._sources[file].form)
            line_at = Lines(text).at
            links += ((line_at(start), token_for(webref_id)) for start, _, webref_id in find_tokens(text))
            places, line_at = [Place(file, line, href) for line, href in links], Lines(text).at
            for found in _FOR_A_GENERATOR.finditer(text):
                group = found.lastindex or 0
                if (line := line_at(found.start(group)), found[group]) not in links:
                    places.append(Place(file, line, found[group], is_mendable=False))
            self._read_files[file] = title, sorted(places)
        return self._read_files[file]

    @cached_property
    def _spare(self) -> dict[str, list[Path]]:
        """Holds, by title, the sources that no page is named after."""
        found, used = defaultdict(list), {file for file, _ in self._made.values()}
        for file in self._sources.keys() - used:
            found[self._read(file)[0]].append(file)
        return found

    @cached_property
    def _in_spare_sources(self) -> dict[str, list[Place]]:
        found = defaultdict(list)
        for place in (place for files in self._spare.values() for file in files for place in self._read(file)[1]):
            found[_plain(place.href)].append(place)
        return found


def _plain(href: str) -> str:
    return decoded_path(web_url(href) or href.strip())


def _joined(folder: Path, path: str) -> Path:
    return Path(os.path.normpath(folder / decoded_path(path).lstrip("/")))


def _in_its_case(folder: Path, path: str) -> str | None:
    """Returns the path in the letter case that the disk has, or None if no one file fits it."""
    steps = []
    for step in path.split("/"):
        name = decoded_path(step)
        if name not in ("", ".", ".."):
            names = os.listdir(folder) if folder.is_dir() else []
            found = [name] if name in names else [each for each in names if each.lower() == name.lower()]
            if len(found) != 1:
                return None
            steps.append(step if found[0] == name else encoded_path(found[0]) if "%" in step else found[0])
            name = found[0]
        else:
            steps.append(step)
        folder = folder / name
    return "/".join(steps)
