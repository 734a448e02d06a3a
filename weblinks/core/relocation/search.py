"""Decides which pages of a site to read for its lost links, and what to make of them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from statistics import median
from typing import NamedTuple

from weblinks.core.relocation.catalogue import Catalogue, Listed
from weblinks.core.relocation.clues import Clues, Sought, clues_for, objection, text_similarity
from weblinks.core.relocation.moves import Moves, Support
from weblinks.core.relocation.naming import Address, address, is_other_edition
from weblinks.core.relocation.records import Candidate, LostLink, SearchResult
from weblinks.core.urls import names
from weblinks.core.urls.parts import url_parts

# In the points of `clues`.
_SURE, _POSSIBLE, _WORTH_READING = 4.0, 2.0, 0.9
_LEAD = 1.0  # by which a sure candidate is ahead of every rival
_AGREES = 1.0  # from which a clue counts as one of the two that must agree
_TELLING_TEXT = 2.5  # from which the text will do where no other clue is exact
_SAME_TEXT = 5.0

_MOST_CANDIDATES = 3
_SHORTLIST = 12
_LEAST_SHARE = 0.3  # of the moves that a pattern must explain, for an unlisted address to be tried
_USUAL_SHARE = 0.7
_FEWEST_EXAMPLES = 5


class _Match(NamedTuple):
    listed: Listed
    clues: Clues
    points: float
    objection: str | None


class Search:
    """Holds all that is known of one site. Its caller fetches what it asks for, and records that in `catalogue`."""

    def __init__(self, links: Sequence[LostLink], known_moves: Iterable[tuple[str, str]]) -> None:
        self._sought = [Sought(each) for each in links]
        self.catalogue = Catalogue(word for each in self._sought for said in each.phrases for word in said.words)
        self._known_moves = list(known_moves)
        self._found: dict[Sought, _Match] = {}
        self._ranked: dict[Sought, list[_Match]] = {}
        self._claims: dict[Listed, list[tuple[float, Address]]] = {}  # the links whose best match it is
        self._dead = {each.address.url for each in self._sought}
        self._learn()

    @property
    def unsolved(self) -> list[Address]:
        return [each.address for each in self._sought if each not in self._found]

    @property
    def new_places(self) -> list[str]:
        """Returns the origins to which the site's URLs have moved, the commonest first."""
        origins = Counter(url_parts(url).origin for url in self._known.targets)
        return [origin for origin, _ in origins.most_common()]

    def replace(self, link: LostLink) -> None:
        """Takes a link anew, with more that is known of its page."""
        place = next(index for index, each in enumerate(self._sought) if each.link.webref_id == link.webref_id)
        old = self._sought[place]
        self._sought[place] = new = Sought(link, old.forecast)
        self.catalogue.wanted.update(word for said in new.phrases for word in said.words)

    def add_move(self, old: str, new: str) -> None:
        self._known_moves.append((old, new))
        self._learn()

    def to_read(self, *, thorough: bool = False) -> Iterator[str]:
        """Yields the most promising unread page of each unsolved link. If `thorough`, a shared topic is enough."""
        for sought in self._sought:
            if sought not in self._found and (url := self._next_for(sought, thorough)):
                yield url

    def _next_for(self, sought: Sought, thorough: bool) -> str | None:
        matches = self._matches(sought)
        if matches and not self._doubt(sought, matches[0], matches):
            return None
        urls = [each.listed.address.url for each in matches if each.points >= _WORTH_READING / (1 + thorough)]
        guesses = sorted(sought.forecast.guesses.items(), key=lambda each: each[1], reverse=True)
        # An address that the site lists under the same name is a better bet than one that it may not have.
        first = sum(1 for _ in takewhile(lambda each: each.clues.name.points >= 2, matches))
        urls[first:first] = (url for url, support in guesses if support.share >= _LEAST_SHARE)
        if thorough and sought.signature:
            urls += (each.address.url for each in self.catalogue.named_for(sought.signature, _SHORTLIST))
        return next((url for url in urls if not self.catalogue.was_asked(url) and url not in self._dead), None)

    def settle(self) -> None:
        """Works out which links are sure by now, and learns from how they moved."""
        ranked = {sought: self._matches(sought) for sought in self._sought}
        self._claims = {}
        for sought, matches in ranked.items():
            if matches and not matches[0].objection:
                self._claims.setdefault(matches[0].listed, []).append((matches[0].points, sought.address))
        self._found = {
            sought: matches[0]
            for sought, matches in ranked.items()
            if matches and not self._doubt(sought, matches[0], matches)
        }
        self._ranked = ranked
        self._learn()

    def _learn(self) -> None:
        self._moves, self._known = Moves(), Moves()
        for old, new in self._known_moves:
            self._moves.add(old, new)
            self._known.add(old, new)
        for sought, match in self._found.items():
            self._moves.add(sought.address.url, match.listed.address.url)
        similarities = [text_similarity(sought, match.listed) for sought, match in self._found.items()]
        known = [each for each in similarities if each is not None]
        usual = median(known) if len(known) >= _FEWEST_EXAMPLES else 0
        for sought in self._sought:
            sought.forecast, sought.usual_similarity = self._moves.forecast(sought.address), usual

    def _matches(self, sought: Sought) -> list[_Match]:
        """Returns the addresses that may be the page's, the likeliest first."""
        catalogue = self.catalogue
        shortlist = catalogue.named_like(sought.phrases, _SHORTLIST)
        if sought.signature:
            shortlist += catalogue.worded_like(sought.signature, _MOST_CANDIDATES)
        entries = dict.fromkeys((catalogue.end_of(each.address.url) for each in shortlist), Support())
        for url, support in sought.forecast.guesses.items():
            entry = catalogue.end_of(url)
            entries[entry] = max(entries.get(entry, support), support)
        matches = []
        for listed, support in entries.items():
            if listed and listed.address.url not in self._dead:
                clues = clues_for(sought, listed, catalogue, support)
                against = objection(sought, listed, support)
                matches.append(_Match(listed, clues, clues.points - 2 * bool(against), against))
        return sorted(matches, key=lambda each: (-each.points, each.listed.address.url))

    def _doubt(self, sought: Sought, match: _Match, matches: list[_Match]) -> str | None:
        """Returns why it is not sure, or None if it is."""
        if match.objection:
            return match.objection
        if not match.listed.page:
            return "it has not been read"
        if match.points < _SURE or sum(each.points >= _AGREES for each in match.clues) < 2:
            return "that is too little to be sure"
        if not (any(each.is_exact for each in match.clues) or _text_stands_out(match, matches)):
            return "it may only be a related page"
        if self._is_missing_from_its_place(sought, match) and not _is_unchanged(sought, match):
            return "the page is not where the site's other pages went, and may have been deleted"
        if any(_is_rival(each, match) for each in matches if each is not match):
            return "another page fits about as well"
        others = [old for points, old in self._claims.get(match.listed, ()) if points > match.points - _LEAD]
        others += self._known.sources_of(match.listed.address.url)
        if any(not _is_same_page(old, sought.address) or is_other_edition(old, sought.address) for old in others):
            return "it may be the new address of another page"
        return None

    def _is_missing_from_its_place(self, sought: Sought, match: _Match) -> bool:
        """Tells whether nearly all pages followed a pattern that puts this one elsewhere, in a folder that exists."""
        usual = (
            url
            for url, support in sought.forecast.guesses.items()
            if support.urls >= _FEWEST_EXAMPLES and support.share >= _USUAL_SHARE
        )
        return any(
            each.folders in self.catalogue.folders
            and self.catalogue.end_of(each.url) is not match.listed
            and not _is_same_page(each, match.listed.address)
            for each in map(address, usual)
        )

    def results(self) -> list[SearchResult]:
        self.settle()
        return [SearchResult(sought.link, self._candidates(sought)) for sought in self._sought]

    def _candidates(self, sought: Sought) -> list[Candidate]:
        matches = self._ranked[sought]
        if found := self._found.get(sought):
            return [_candidate(sought, found, None)]
        shown = [each for each in matches if each.listed.page and each.clues.points >= _POSSIBLE]
        return [_candidate(sought, each, self._doubt(sought, each, matches)) for each in shown[:_MOST_CANDIDATES]]


def _is_unchanged(sought: Sought, match: _Match) -> bool:
    """Tells whether it has the very title, or nearly the very text."""
    title = match.listed.title
    is_same_title = title and any(each and each.letters == title.letters for each in (sought.title, *sought.texts))
    return bool(is_same_title) or match.clues.text.points >= _SAME_TEXT


def _text_stands_out(match: _Match, matches: list[_Match]) -> bool:
    """Pages that are made from one template are all much alike."""
    others = max((each.clues.text.points for each in matches if each is not match), default=0)
    return match.clues.text.points >= max(_TELLING_TEXT, others + _LEAD)


def _is_rival(other: _Match, best: _Match) -> bool:
    """A page that was not read is taken to have as good a text, and as good a title if it has the name."""
    points = other.points
    if not other.listed.page:
        points += max(best.clues.text.points, 0)
        if not other.listed.labels and other.clues.name.points >= best.clues.name.points:
            points += best.clues.title.points
    return points > best.points - _LEAD


def _is_same_page(one: Address, other: Address) -> bool:
    """A site may have had several spellings of one address."""
    return names.is_same_address(one.url, other.url) or (one.name, one.folders) == (other.name, other.folders)


def _candidate(sought: Sought, match: _Match, doubt: str | None) -> Candidate:
    page, fragment = match.listed.page, sought.link.url.partition("#")[2]
    assert page
    clues = sorted((each for each in match.clues if each.words), reverse=True)
    against = [each.words for each in clues if each.points < 0] + [doubt or ""]
    if fragment and fragment not in page.anchors:
        against.append(f"it has no anchor #{fragment}")
    evidence = "; ".join(each.words for each in clues if each.points > 0)
    evidence = evidence[:1].upper() + evidence[1:] + "."
    if any(against):
        evidence += f" But {'; '.join(filter(None, against))}."
    url = f"{page.url}#{fragment}" if fragment in page.anchors else page.url
    return Candidate(url, page.memory.title if page.memory else "", doubt is None, evidence)
