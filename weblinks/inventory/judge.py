"""Joins the stored links to their targets, and finds the problems.

It reads only the store, so a rescan that kept most pages is judged exactly as a first scan is.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from weblinks.core.fragments import has_anchor
from weblinks.core.graph import Graph, unlinked_problems
from weblinks.core.hosting import Hosting
from weblinks.core.resources import Kind, Problem, Role
from weblinks.core.suggestions import AnchorSuggester, FileSuggester, Suggestion, for_invalid_url
from weblinks.core.targets import INTERNAL, INVALID, OTHER, Target
from weblinks.store import links

_ON_DISK = re.compile("(file|[a-z]):")  # a browser takes a drive letter for a scheme

Anchors = Mapping[str, Mapping[str, int]]


@dataclass
class Judgement:
    served: dict[int, str | None]  # for each internal target in use, the resource that answers
    used: set[int]  # the targets that some page links to
    problems: list[Problem]


def judge(hosting: Hosting) -> Judgement:
    outgoing = links.targets_by_page()
    used = set[int]().union(*outgoing.values())
    targets = {number: target for number, target in links.targets().items() if number in used}
    answers = {number: hosting.serve(name) for number, (link_type, name) in targets.items() if link_type == INTERNAL}
    served = {number: path or None for number, path in answers.items()}
    resources, anchors = links.resources(), links.anchors_by_page()

    faulty = {number: Kind.MISSING_FILE for number, path in answers.items() if path is None} | _unusable(targets)
    faults = {spelling.id: (faulty[spelling.target], spelling) for spelling in links.spellings_of(faulty)}
    lost = (each for each in _lost_fragments(served, anchors) if not hosting.gives_fragment(targets[each.target][1]))
    faults |= {spelling.id: (Kind.MISSING_FRAGMENT, spelling) for spelling in lost}
    suspects = {spelling.target for _, spelling in faults.values()}
    pages = [page for page, numbers in outgoing.items() if not suspects.isdisjoint(numbers)]

    describe = _Describer([each.path for each in resources if each.role != Role.ASIDE], hosting, anchors)
    problems = [describe.within_page(problem) for problem in sorted(links.page_problems(), key=lambda p: p.page)]
    unread = {problem.page for problem in problems if problem.kind == Kind.UNREADABLE_PAGE}
    # All but the place is the same for one spelling throughout a folder.
    described: dict[tuple[int, str], tuple[str, tuple[str | None, ...]]] = {}
    for page, line, number in links.places(faults, pages):
        key = number, page.rpartition("/")[0]
        if key not in described:
            kind, (_, href, target) = faults[number]
            described[key] = kind.value, describe.link(kind, href, served.get(target) or targets[target][1], key[1])
        name, rest = described[key]
        problems.append(Problem(name, page, line, *rest))
    if hosting.complete:
        problems += unlinked_problems(Graph(outgoing, served), resources, hosting, unread)
    return Judgement(served, used, problems)


def _unusable(targets: Mapping[int, Target]) -> dict[int, Kind]:
    return {
        number: Kind.INVALID_URL if name == INVALID else Kind.FILE_LINK
        for number, (link_type, name) in targets.items()
        if link_type == OTHER and (name == INVALID or _ON_DISK.match(name))
    }


def _lost_fragments(served: Mapping[int, str | None], anchors_of: Anchors) -> Iterator[links.Spelling]:
    anchors = {number: anchors_of[path] for number, path in served.items() if path and path in anchors_of}
    return links.spellings(
        number
        for number, target, fragment in links.fragments()
        if target in anchors and fragment not in anchors[target] and not has_anchor(fragment, anchors[target])
    )


class _Describer:
    def __init__(self, files: list[str], hosting: Hosting, anchors: Anchors) -> None:
        self._files = FileSuggester(files, hosting)
        self._anchors = AnchorSuggester(lambda page: anchors.get(page, ()))

    def within_page(self, problem: Problem) -> Problem:
        if problem.kind == Kind.MISSING_FRAGMENT and (
            found := self._anchors.for_missing(problem.href or "", problem.page)
        ):
            return problem._replace(suggestion=found.text, detail=found.rule.value)
        return problem

    def link(self, kind: Kind, href: str, target: str, folder: str) -> tuple[str | None, ...]:
        """The fields of a problem from `href` on."""
        found = self._suggest(kind, href, target, folder)
        return href, href.partition("#")[2] or None, target, found and found.text, found and found.rule.value

    def _suggest(self, kind: Kind, href: str, target: str, folder: str) -> Suggestion | None:
        if kind is Kind.MISSING_FILE:
            return self._files.for_missing(href, target, folder)
        if kind is Kind.MISSING_FRAGMENT:
            return self._anchors.for_missing(href, target)
        return self._files.for_file_link(href, folder) if kind is Kind.FILE_LINK else for_invalid_url(href)
