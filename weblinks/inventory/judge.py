"""Joins the stored links to their targets, and finds the problems.

It reads only the store, so a rescan that kept most pages is judged exactly as a first scan is.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from weblinks.core.fragments import has_anchor
from weblinks.core.resources import Kind, Problem, Role
from weblinks.core.targets import INTERNAL, INVALID, OTHER
from weblinks.store import links

_NEEDS_NO_LINK = ("robots.txt", "favicon.ico", "sitemap.xml")


@dataclass
class Judgement:
    served: dict[int, str | None]  # for each internal target in use, the resource that answers
    used: set[int]  # the targets that some page links to
    problems: list[Problem]


def judge(serve: Callable[[str], str | None]) -> Judgement:
    outgoing = links.targets_by_page()
    used = set[int]().union(*outgoing.values())
    targets = {number: target for number, target in links.targets().items() if number in used}
    served = {number: serve(name) for number, (link_type, name) in targets.items() if link_type == INTERNAL}

    faulty = {number: Kind.MISSING_FILE for number, path in served.items() if path is None}
    faulty |= {number: Kind.INVALID_URL for number, target in targets.items() if target == (OTHER, INVALID)}
    faults = {spelling.id: (faulty[spelling.target], spelling) for spelling in links.spellings_of(faulty)}
    faults |= {spelling.id: (Kind.MISSING_FRAGMENT, spelling) for spelling in _lost_fragments(served)}

    problems = links.page_problems()
    suspects = {spelling.target for _, spelling in faults.values()}
    pages = [page for page, numbers in outgoing.items() if not suspects.isdisjoint(numbers)]
    for page, line, number in links.places(faults, pages):
        kind, (_, href, target) = faults[number]
        name = served.get(target) or targets[target][1]
        problems.append(Problem(kind.value, page, line, href, href.partition("#")[2] or None, name))
    problems += _unreferenced(outgoing, served, entry=serve(""))
    return Judgement(served, used, problems)


def _lost_fragments(served: dict[int, str | None]) -> Iterator[links.Spelling]:
    anchors_of = links.anchors_by_page()
    anchors = {number: anchors_of[path] for number, path in served.items() if path in anchors_of}
    for number, href, target in links.spellings_with_fragments():
        if target in anchors and not has_anchor(href.partition("#")[2], anchors[target]):
            yield links.Spelling(number, href, target)


def _unreferenced(outgoing: dict[str, list[int]], served: dict[int, str | None], entry: str | None) -> list[Problem]:
    linked = {entry, *_NEEDS_NO_LINK}
    for page, numbers in outgoing.items():
        linked |= set(map(served.get, numbers)) - {page}
    return [
        Problem(Kind.UNREFERENCED.value, resource.path)
        for resource in links.resources()
        if resource.role != Role.ASIDE and resource.path not in linked
    ]
