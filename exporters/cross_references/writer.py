"""Puts the cross references together and publishes them. `-x` and `-X` are two sets of files."""

import dataclasses
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain

from weblinks.config import Config
from weblinks.config.cross_references import SECTIONS
from weblinks.core.errors import UserError
from weblinks.core.formats.table import Role, format_of
from weblinks.core.globs import PathGlobs
from weblinks.core.site.findings import grouped, severities
from weblinks.core.site.resources import Kind, Problem, is_tester_page
from weblinks.core.text import counted
from weblinks.core.urls.domains import registered_domain
from weblinks.exporters.audit.statistics import Statistics, gather
from weblinks.exporters.blocks import ProblemBlocks, count_left_out, left_out_text
from weblinks.exporters.cross_references import documents, overall
from weblinks.exporters.cross_references.layout import Layout, href, up_from
from weblinks.exporters.cross_references.rows import PlaceRows, headed, plain_list
from weblinks.exporters.paging import Block, ReportPage, SpooledPages, paginate
from weblinks.exporters.public import public_paths
from weblinks.exporters.publishing import File, Published
from weblinks.exporters.templating import macros, render, unplaced
from weblinks.store.inventory import backlinks, links
from weblinks.store.inventory.backlinks import PLACE, Incoming

_DOCUMENTS, _OVERALL = "cross references of documents", "overall cross reference"
_FOR_READERS = " for readers"
_HEADINGS = {
    "statistics": "Statistics",
    "errors": "Problems",
    "unreferenced": "Unreferenced",
    "html": "Pages",
    "non-html": "Other files",
    "external": "External",
}
Menu = list[tuple[str, str]]


class CrossReferences:
    """Writes the cross references of the open store. `problems` are those that the settings leave."""

    def __init__(self, config: Config, layout: Layout, problems: Sequence[Problem], *, each: bool, whole: bool) -> None:
        held = layout.destination.sets()
        # The owner's pages name drafts, so none of them may stay beside those for readers.
        self._each = each or (config.xref_readers and _DOCUMENTS in held)
        self._whole = whole or (config.xref_readers and _OVERALL in held)
        self._has_overall = self._whole or _OVERALL in held or _OVERALL + _FOR_READERS in held
        self._config, self._layout = config, layout
        self._parts = macros("cross_references/parts.html")
        hidden = ("errors", "unreferenced") if config.xref_readers else ()
        self._sections = [name for name in SECTIONS if name in config.xref_sections and name not in hidden]
        self._resources = list(links.resources())
        self._roles = {each.path: each.role for each in self._resources if each.role != Role.ASIDE}
        self._public = public_paths(config) if config.xref_readers else None
        self._attachments = {path for path, role in self._roles.items() if role == Role.ATTACHMENT}
        self._chosen = set(filter(self._shows, _chosen(self._roles, config.xref_files)))
        self._severities = severities(config.severity)
        self._all_problems = problems
        self._problems = [each for each in problems if each.page in self._chosen or self._is_unlisted(each)]
        self._problem_blocks = ProblemBlocks(config.root, partial(unplaced, root=config.root))
        self._incoming = backlinks.incoming(lambda path: not is_tester_page(path))
        if self._public is not None:
            _drop_links_from_all_but(self._public, self._incoming)
        read = (path for path, _ in self._incoming.documents if path in self._chosen)
        pages = layout.pages_for(path for path in read if self._roles[path] == Role.PAGE) if self._each else {}
        self._rows = PlaceRows(self._incoming.documents, layout, pages, config.xref_readers)
        self._cells = cache(self._rows.cells)

    def _shows(self, path: str) -> bool:
        return self._public is None or path in self._public

    def _is_unlisted(self, problem: Problem) -> bool:
        """A page that cannot even be listed is no resource, so no glob chooses it."""
        return problem.kind == Kind.UNREADABLE_PAGE and not self._config.xref_files

    def publish(self, shared: Iterable[File] = ()) -> Iterator[tuple[str, Published]]:
        """Publishes each set, with the `shared` files, and yields it with the path of a page to start from."""
        layout, whole = self._layout, self._whole
        shared = [*shared, (layout.top + layout.stylesheet, render("style.css"))]
        if self._each:
            start = layout.document_list or next(iter(self._rows.pages.values()), "")
            strays = layout.strays(each.path for each in self._resources)
            done = self._publish(_DOCUMENTS, chain(self._document_files(), self._list_files()), shared, strays)
            yield layout.top + start, done
            whole = whole or (self._has_overall and done.removed > 0)  # or it would link to pages that are gone
        if whole:
            yield layout.top + layout.overall, self._publish(_OVERALL, self._overall_files(), shared)

    def _publish(self, name: str, files: Iterable[File], shared: list[File], strays: Iterable[str] = ()) -> Published:
        versions = [name, name + _FOR_READERS]
        placed = chain(shared, ((self._layout.top + path, text) for path, text in files))
        return self._layout.destination.publish(versions[self._config.xref_readers], placed, versions, strays)

    def _document_files(self) -> Iterator[File]:
        errors = defaultdict(list)
        for problem in self._errors() if "errors" in self._sections else ():
            errors[problem.page].append(problem)
        for path, first in self._rows.pages.items():
            up, incoming = up_from(first), self._incoming.internal[path]
            anchors = backlinks.anchors_of(path)
            own_errors = self._problem_entries(errors[path], up)
            entries = chain(
                documents.link_entries(incoming, anchors, self._rows, up),
                headed(documents.heading("Problems in this page", "errors", anchors), own_errors),
            )
            site = self._layout.site_href(path, up)
            menu = ([("The page itself", site)] if site else []) + self._menu(up)
            title, summary = self._rows.titles[path] or path, documents.summary(path, incoming, self._rows)
            yield from self._files(paginate(first, entries), menu, title, summary, path=path)

    def _list_files(self) -> Iterator[File]:
        if first := self._layout.document_list:
            paths = self._rows.pages
            pages = paginate(first, [plain_list(self._rows.of_paths(paths, overall.UP))])
            summary = f"{counted(len(paths), 'document')}, each with the links that lead to it."
            yield from self._files(pages, self._menu(overall.UP), "Documents", summary)

    def _menu(self, up: str) -> Menu:
        offered = {"Documents": self._layout.document_list, "Whole site": self._has_overall and self._layout.overall}
        return [(text, href(path, up)) for text, path in offered.items() if path]

    def _overall_files(self) -> Iterator[File]:
        spooled = SpooledPages(self._layout.overall, chain.from_iterable(map(self._section, self._sections)))
        pages = spooled.pages
        menu = [(_HEADINGS[name], f"{page.href()}#{name}") for page in pages for name in page.ids]
        if self._each and self._layout.document_list:
            menu.append(("Documents", href(self._layout.document_list, overall.UP)))
        return self._files(
            spooled, menu, "The whole site", "What the site holds, and what links to it.", contents=pages
        )

    def _section(self, name: str) -> Iterator[Block]:
        entries = iter(self._entries(name))
        first = Block(str(self._parts.note(note))) if (note := self._left_out(name)) else None
        first = first or next(entries, Block(str(self._parts.note("None."))))
        return headed(self._parts.heading(_HEADINGS[name], name), chain([first], entries), name)

    def _left_out(self, section: str) -> str:
        if section not in ("errors", "unreferenced"):
            return ""
        counts = count_left_out(self._problems)
        unreferenced = counts.pop(Kind.UNREFERENCED, 0)
        return left_out_text(counts.total() if section == "errors" else unreferenced)

    def _statistics(self) -> Statistics:
        numbers = gather(self._config, Counter(each.kind for each in self._all_problems))
        if self._public is not None:
            domains = {registered_domain(url) for url, places in self._incoming.outside.items() if places}
            numbers = dataclasses.replace(
                numbers,
                most_linked={path: count for path, count in numbers.most_linked.items() if path in self._public},
                top_domains={name: count for name, count in numbers.top_domains.items() if name in domains},
                click_depth={depth: count for depth, count in numbers.click_depth.items() if depth.isdigit()},
            )
        return numbers if "errors" in self._sections else dataclasses.replace(numbers, problems={})

    def _entries(self, section: str) -> Iterable[Block]:
        match section:
            case "statistics":
                return [Block(str(self._parts.statistics(self._statistics())), label=_HEADINGS[section])]
            case "errors":
                return self._problem_entries(self._errors(), overall.UP)
            case "unreferenced":
                paths = sorted(each.page for each in self._problems if each.kind == Kind.UNREFERENCED)
                rows = self._rows.of_paths(paths, overall.UP)
                return [plain_list(rows, _HEADINGS[section])] if rows else []
            case "external":
                return overall.external_entries(self._outside(), self._rows)
            case _:
                wanted = (path for path in self._chosen if (self._roles[path] == Role.PAGE) == (section == "html"))
                return overall.resource_entries(wanted, self._incoming, self._rows)

    def _errors(self) -> list[Problem]:
        return [each for each in self._problems if each.kind != Kind.UNREFERENCED]

    def _problem_entries(self, problems: list[Problem], up: str) -> Iterator[Block]:
        def place(problem: Problem) -> str:
            where = format_of(problem.page).place_at(problem.line)
            return self._cells(problem.page, up) + (where and f"<small>{where}</small>")

        for finding in grouped(problems, self._severities, self._attachments) if problems else ():
            yield self._problem_blocks.block(finding, place)

    def _outside(self) -> dict[str, list[int]]:
        numbers = {number for path, number in self._rows.numbers.items() if path in self._chosen}
        outside = self._incoming.outside.items()
        return {url: [each for each in places if each // PLACE in numbers] for url, places in outside}

    def _files(
        self,
        pages: Iterable[ReportPage],
        menu: Menu,
        title: str,
        summary: str,
        path: str = "",
        contents: Sequence[ReportPage] = (),
    ) -> Iterator[File]:
        for page in pages:
            up = up_from(page.path)
            back = [("Report", href(self._layout.report, up))] if self._layout.report and self._public is None else []
            context = {
                "title": title,
                "summary": summary,
                "path": path,
                "contents": contents if page.number == 1 else (),
            }
            links = {"menu": [*menu, *back], "stylesheet": href(self._layout.stylesheet, up)}
            yield page.path, render("cross_references/page.html", page=page, **context, **links)


def _drop_links_from_all_but(paths: set[str], incoming: Incoming) -> None:
    hidden = {number for number, document in enumerate(incoming.documents) if document.path not in paths}
    for found in (incoming.outside, *incoming.internal.values()) if hidden else ():
        for places in found.values():
            places[:] = array("q", [place for place in places if place // PLACE not in hidden])


def _chosen(paths: Iterable[str], globs: Sequence[str]) -> set[str]:
    if not globs:
        return set(paths)
    chosen = set()
    for glob in globs:
        matches = set(filter(PathGlobs([glob]).__contains__, paths))
        if not matches:
            raise UserError(f"No file of the site matches {glob!r}. Give a path or glob from the site's root.")
        chosen |= matches
    return chosen
