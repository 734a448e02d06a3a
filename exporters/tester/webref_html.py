"""A webref as HTML: a line, or an entry with the places that use it.

There may be a hundred thousand of each part, so they are f-strings, and every text passes through `text_html`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import TypeVar

from weblinks.core.check.advice import ADVICE, label
from weblinks.core.check.verdicts import Issue, State
from weblinks.core.text import counted, one_line
from weblinks.core.urls.archive import archive_address
from weblinks.core.urls.differences import Marked, differences
from weblinks.core.urls.passwords import discreet_url
from weblinks.exporters.blocks import badge
from weblinks.exporters.paging import GOES_ON, Block
from weblinks.exporters.templating import day, is_web_url, text_html
from weblinks.exporters.tester.context import ReportContext
from weblinks.exporters.tester.listings import Style
from weblinks.exporters.tester.places import PlaceHtml
from weblinks.store.checks.relocations import read_found
from weblinks.store.checks.titles import read_titles
from weblinks.store.register.webrefs import Use, WebrefRow, read_uses, read_webrefs
from weblinks.store.reports import reporting
from weblinks.store.reports.webref_details import Token, read_tokens

TONES: dict[str, str] = {
    State.BROKEN: "bad",
    State.UNSURE: "doubt",
    State.MOVED: "moved",
    State.UNCHECKED: "plain",
    State.OK: "good",
}
_UNFOLDED = 8  # uses
_LONGEST_SHOWN = 400  # characters of a URL

_Place = TypeVar("_Place", Use, Token)


def link(url: str, marked: Marked | None = None, attributes: str = "") -> str:
    """It opens in a new tab, so that the reader keeps their place in the list."""
    href = text_html(url)
    if len(url) > _LONGEST_SHOWN:
        text = text_html(one_line(url, _LONGEST_SHOWN))
    elif marked:
        text = "".join([f"<mark>{text_html(each)}</mark>" if is_new else text_html(each) for each, is_new in marked])
    else:
        text = href
    if not is_web_url(url):
        return f'<span class="url">{text}</span>'
    return f'<a class="url" href="{href}" target="_blank"{attributes}>{text}</a>'


def time_html(stamp: str) -> str:
    return f'<time datetime="{stamp[:10]}">{day(stamp)}</time>'


def archived_copy(report: ReportContext, webref: WebrefRow) -> str | None:
    if not (webref.state == State.BROKEN or webref.defunct) or not is_web_url(webref.url):
        return None
    return archive_address(report.config.archive_url, webref.url, webref.last_good_at)


def came_back(webref: WebrefRow) -> str | None:
    """Returns where its check ended, if that is elsewhere. A fragment is never sent, so it never comes back."""
    returned = webref.returned_url
    return (
        returned
        if returned and not webref.merged_into and returned.partition("#")[0] != webref.url.partition("#")[0]
        else None
    )


class WebrefHtml:
    """Writes some webrefs as HTML. With `most`, an entry shows no more uses than that, and links to the rest."""

    def __init__(self, report: ReportContext, ids: Collection[int], most: int | None = None) -> None:
        self.report, self._most = report, most
        self._merges = reporting.merges()
        self._ids = [each for webref_id in ids for each in self.family(webref_id)]
        self.webrefs = {each.id: report.censored(each) for each in read_webrefs(self._ids)}
        self._moved_since = reporting.moved_since(w.id for w in self.webrefs.values() if w.state == State.MOVED)
        # A title may have been read with the owner's login. The detail of a replacement has both titles already.
        unwell = (w.id for w in self.webrefs.values() if w.state != State.OK and w.issue != Issue.CONTENT_REPLACED)
        self._titles = {} if report.public else read_titles(unwell)
        lost = (w.id for w in self.webrefs.values() if w.state in (State.BROKEN, State.UNSURE))
        self.found = {} if report.public else read_found(lost)
        self.places = PlaceHtml(report)
        # Not caches of methods: those are cycles, which would keep each part of a huge register in memory.
        self._rows: dict[Style, dict[int, list[str]]] = {}
        self._heads: dict[int, str] = {}
        self._lines: dict[int, str] = {}

    def family(self, webref_id: int) -> list[int]:
        """A use of a merged webref is a use of the one that it decodes to."""
        return [webref_id, *self._merges.get(webref_id, ())]

    def count(self, webref_id: int, style: Style) -> int:
        family = [self.webrefs[each] for each in self.family(webref_id)]
        return sum(each.source_uses if style is Style.SOURCES else each.uses for each in family)

    def some_rows(self, webref_id: int, style: Style, most: int, offset: int = 0) -> list[str]:
        if style is Style.SOURCES:
            return self.places.of_tokens(read_tokens(self.family(webref_id), most, offset))
        return self.places.of_uses(reporting.some_uses(self.family(webref_id), most, offset))

    def _all_rows(self, style: Style) -> dict[int, list[str]]:
        if style is Style.SOURCES:
            return {key: self.places.of_tokens(found) for key, found in _grouped(read_tokens(self._ids)).items()}
        if len(self.webrefs) == len(self.report.summaries):
            return self.places.of_every_use()
        return {key: self.places.of_uses(found) for key, found in _grouped(read_uses(self._ids)).items()}

    def badges(self, webref_id: int) -> str:
        webref = self.webrefs[webref_id]
        html = badge(label(webref.state, webref.issue), TONES[webref.state])
        for holds, text in ((webref.defunct, "Defunct"), (webref.accepted, "Accepted")):
            html += f" {badge(text)}" if holds else ""
        return html

    def line(self, webref_id: int) -> str:
        return f'<p class="line" id="W{webref_id}">{self._id(webref_id)} {self._url_and_badges(webref_id)}</p>\n'

    def _url_and_badges(self, webref_id: int) -> str:
        if webref_id not in self._lines:
            self._lines[webref_id] = f"{link(self.webrefs[webref_id].url)} <span>{self.badges(webref_id)}</span>"
        return self._lines[webref_id]

    def pointer(self, webref_id: int) -> str:
        """Returns a line whose URL leads to the webref's entry, with its pages, and not to the outside site."""
        text = text_html(one_line(self.webrefs[webref_id].url, _LONGEST_SHOWN))
        return (
            f'<p class="line">{self._id(webref_id)} <a class="url" href="{self.report.href(webref_id)}">{text}</a> '
            f"<span>{self.badges(webref_id)}</span></p>\n"
        )

    def entry(self, webref_id: int, style: Style) -> Block:
        if style is Style.LINES:
            return Block(self.line(webref_id), label=str(webref_id), ids=[str(webref_id)])
        rows, total = self._uses(webref_id, style)
        if webref_id not in self._heads:
            self._heads[webref_id] = self._head(webref_id)
        start, head = f'<section class="entry webref" id="W{webref_id}">', self._heads[webref_id]
        if not rows:
            unused = "" if self.report.public else f"No {'source' if style is Style.SOURCES else 'page'} uses it."
            return Block(
                f"{start}{head}<small>{unused}</small></section>\n", label=str(webref_id), ids=[str(webref_id)]
            )
        summary = f'<summary>{counted(total, "use")}</summary><ul class="uses">\n'
        return Block(
            f"{start}{head}<details{' open' * (total <= _UNFOLDED)}>{summary}",
            rows,
            "</ul></details></section>\n",
            f'<section class="entry webref">{head}<details open>{summary.replace("</s", ", continued</s", 1)}',
            str(webref_id),
            [str(webref_id)],
            GOES_ON,
        )

    def _uses(self, webref_id: int, style: Style) -> tuple[Sequence[str], int]:
        if self._most is None:
            if style not in self._rows:
                self._rows[style] = self._all_rows(style)
            rows = [*chain.from_iterable(self._rows[style].get(each, ()) for each in self.family(webref_id))]
            return rows, len(rows)
        rows, total = self.some_rows(webref_id, style, self._most), self.count(webref_id, style)
        more = f'<li><a href="{self.report.href(webref_id)}">and {total - len(rows):,} more</a>'
        return [*rows, more] if total > len(rows) else rows, total

    def _id(self, webref_id: int) -> str:
        return f'<a class="id" href="{self.report.href(webref_id)}">{webref_id}</a>'

    def urls(self, webref_id: int, attributes: tuple[str, str] = ("", "")) -> tuple[str, str]:
        """Returns its URL and, if it came back as another, that one, with the differences marked."""
        webref = self.webrefs[webref_id]
        returned = came_back(webref)
        if returned is None:
            return link(webref.url, None, attributes[0]), ""
        address, hash_mark, fragment = webref.url.partition("#")
        old, new = differences(address[:_LONGEST_SHOWN], returned[:_LONGEST_SHOWN])
        return link(webref.url, [*old, (hash_mark + fragment, False)], attributes[0]), link(
            returned, new, attributes[1]
        )

    def _head(self, webref_id: int) -> str:
        webref = self.webrefs[webref_id]
        own = self._id(webref_id) if self.report.served else f'<span class="id">{webref_id}</span>'
        if came_back(webref):
            url, returned = self.urls(webref_id)
            html = f"<h2>{own} {url} <span>{self.badges(webref_id)}</span></h2>"
            html += f'<p class="returned"><small>came back as</small> {returned}</p>'
        else:
            html = f"<h2>{own} {self._url_and_badges(webref_id)}</h2>"
        html += f'<p class="facts">{self.cause(webref_id)} <span class="quiet">{self.dates(webref_id)}</span>'
        if copy := archived_copy(self.report, webref):
            html += f' <a href="{text_html(copy)}" target="_blank">Archived copy</a>'
        html += "</p>" + self._candidates(webref_id)
        return html + (f'<p class="note">{text_html(webref.note)}</p>' if webref.note else "")

    def _candidates(self, webref_id: int) -> str:
        html = ""
        for each in found.candidates if (found := self.found.get(webref_id)) else ():
            title = f"“{text_html(each.title)}” " if each.title else ""
            html += (
                f'<p class="returned"><small>{"is now at" if each.sure else "may be at"}</small> '
                f'{link(discreet_url(each.url))}</p><p class="facts">{title}'
                f'<span class="quiet">{text_html(each.evidence)}</span></p>'
            )
        return html

    def cause(self, webref_id: int) -> str:
        title = self._titles.get(webref_id)
        return self._cause(webref_id) + (f" Last known title: “{text_html(self.report.text(title))}”." if title else "")

    def _cause(self, webref_id: int) -> str:
        webref = self.webrefs[webref_id]
        if webref.merged_into:
            end = self.report.censored(next(read_webrefs([webref.merged_into])))
            return f"Merged into {self._id(end.id) if self.report.served else end.id}: {link(end.url)}"
        advice, detail = ADVICE.get(label(webref.state, webref.issue)), self.report.text(webref.detail or "")
        meaning = advice.meaning if advice else ""
        if webref.ruled_at:
            return text_html(meaning + (f" At its last check, {detail}." if detail else ""))
        if webref.state == State.MOVED and webref.permanent is not None:
            return (
                "A permanent redirect." if webref.permanent else "A temporary redirect: the old URL may be the better."
            )
        return text_html(f"{detail[0].upper()}{detail[1:].rstrip('.')}." if detail else meaning)

    def dates(self, webref_id: int) -> str:
        webref = self.webrefs[webref_id]
        failing = webref.state in (State.BROKEN, State.UNSURE) and webref.issue != Issue.MARKED_BROKEN
        dated = (
            ("Ruled", webref.ruled_at),
            (
                "Confirmed dead, failing since" if webref.confirmed_dead else "Failing since",
                failing and webref.failing_since,
            ),
            ("Redirecting since", self._moved_since.get(webref_id)),
            ("Last good", failing and webref.last_good_at),
            ("Checked", not webref.merged_into and webref.checked_at),
        )
        return " ".join([f"{words} {time_html(stamp)}." for words, stamp in dated if stamp])


def _grouped(places: Iterable[_Place]) -> dict[int, list[_Place]]:
    groups = defaultdict(list)
    for each in places:
        groups[each.webref_id].append(each)
    return groups
