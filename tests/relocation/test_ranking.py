"""Which page a search takes for a lost one, and when it is sure. No request is sent."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.relocation.sites import Article, edited, prose
from weblinks.core.check.memory.memories import remember
from weblinks.core.relocation.moves import Moves, patterns_of
from weblinks.core.relocation.naming import address
from weblinks.core.relocation.records import LivingPage, LostLink
from weblinks.core.relocation.search import Search

SITE = "https://a.example"
TEXT = prose(1)
OTHERS = {f"/misc/{name}": Article(name.title(), prose(name)) for name in ("tides", "anchors", "knots")}


def lost(path, text=None, was=None, webref_id=1):
    return LostLink(webref_id, SITE + path, (text,) if text else (), was and remember(*was))


def search_for(links, pages, moves=(), unlisted=()):
    """Returns the path of each link's candidates, with whether it is sure. A page of None is a file."""
    pages = {SITE + path: article for path, article in (OTHERS | pages).items()}
    search = Search(links, [(SITE + old, SITE + new) for old, new in moves])
    for url in pages:
        if url.removeprefix(SITE) not in unlisted:
            search.catalogue.add(url)
    for thorough in (False, False, False, True, True):
        for url in search.to_read(thorough=thorough):
            page = LivingPage(url, pages[url] and remember(*pages[url])) if url in pages else None
            search.catalogue.record(url, page)
        search.settle()
    return [{each.url.removeprefix(SITE): each.sure for each in found} for _, found in search.results()]


def sure(link, pages, **options):
    return next((path for path, is_sure in search_for([link], pages, **options)[0].items() if is_sure), None)


@pytest.mark.parametrize(
    ("link", "path", "article"),
    [
        (lost("/old/Lock_Gates.htm", "Lock gates"), "/canals/lock-gates/", Article("Lock gates")),
        (lost("/2019/05/03/spring-boat-show.html"), "/blog/spring-boat-show", Article("The spring boat show")),
        (lost("/show.php?id=48213", "Foxton"), "/articles/48213/foxton-locks", Article("Foxton")),
        (lost("/a/p7.html", was=("Lock gates", TEXT)), "/b/gates", Article("Lock gates", edited(TEXT, 0.4))),
        (lost("/a/winding", was=("Winding", TEXT)), "/b/winding-holes", Article("Turning", edited(TEXT, 0.1))),
        (lost("/古い/運河の歴史", "運河の歴史"), "/記事/運河の歴史", Article("運河の歴史")),
        (lost("/guide/02-mooring.html", "Mooring"), "/guide/03-mooring.html", Article("Mooring")),
        (lost("/files/Annual_Canal_Survey.pdf"), "/media/files/annual-canal-survey.pdf", None),
    ],
)
def test_clues_that_agree_are_sure(link, path, article):
    assert sure(link, {path: article}) == path


@pytest.mark.parametrize(
    ("old", "new", "titles"),
    [
        ("/news/release-1.2", "/blog/release-1.3", ("Release notes 1.2", "Release notes 1.3")),
        ("/news/release-1.2", "/blog/release-1.2.1", ("Release notes", "Release notes")),
        ("/news/notes", "/blog/notes", ("Release notes 1.2", "Release notes 1.3")),
        ("/docs/1.2/install", "/docs/1.3/install", ("How to install",) * 2),
        ("/2019/annual-report", "/2020/annual-report", ("Annual report",) * 2),
        ("/minutes/board", "/meetings/board", ("Board meeting 2019-10-22", "Board meeting 2019-10-10")),
        ("/de/lock-gates", "/en/lock-gates", ("Lock gates",) * 2),
        ("/~ann/publications", "/~bob/publications", ("Publications",) * 2),
        ("/rfc/rfc2616", "/rfc/rfc2617", ("RFC 2616", "RFC 2617")),
        ("/files/lock-gates.pdf", "/files/lock-gates", ("Lock gates",) * 2),
        ("/lock-gates/intro", "/lock-gates/", ("Lock gates",) * 2),
    ],
)
@pytest.mark.parametrize("remembered", [True, False])
def test_another_edition_is_never_sure_however_alike(old, new, titles, remembered):
    link = lost(old, titles[0], (titles[0], TEXT) if remembered else None)
    assert sure(link, {new: Article(titles[1], edited(TEXT, 0.1))}) is None


def test_a_name_alone_is_only_possible():
    assert search_for([lost("/boats/prices")], {"/hotels/prices": Article("Tariff")}) == [{"/hotels/prices": False}]


def test_a_deleted_page_has_no_new_address():
    assert search_for([lost("/misc/ropes", "Ropes", ("Ropes", TEXT))], {}) == [{}]


def test_the_same_name_and_title_over_another_text_is_not_sure():
    link = lost("/boats/install", was=("Install", TEXT))
    assert sure(link, {"/engines/install": Article("Install", prose(2))}) is None


def test_rivals_are_all_possible_and_at_most_three():
    pages = {f"/{name}/lock-gates": Article("Lock gates") for name in ("north", "south", "east", "west")}
    (found,) = search_for([lost("/lock-gates", "Lock gates")], pages)
    assert list(found.values()) == [False] * 3


def test_the_remembered_text_tells_rivals_apart():
    pages = {"/north/gates": Article("Gates", prose(2)), "/south/gates": Article("Gates", edited(TEXT, 0.3))}
    assert sure(lost("/gates", was=("Gates", TEXT)), pages) == "/south/gates"


def test_a_rival_that_could_not_be_read_still_counts():
    pages = dict.fromkeys(("/north/gates", "/south/gates"), Article("Gates", TEXT))
    search = Search([lost("/gates", was=("Gates", TEXT))], [])
    for path in pages:
        search.catalogue.add(SITE + path)
    search.catalogue.record(SITE + "/north/gates", LivingPage(SITE + "/north/gates", remember("Gates", TEXT)))
    search.catalogue.record(SITE + "/south/gates", None, answered=False)
    assert [each.sure for each in search.results()[0].candidates] == [False]


def test_two_lost_pages_are_not_both_sure_of_one_page():
    links = [lost("/boats/lock-gates", "Lock gates"), lost("/walks/lock-gates", "Lock gates", webref_id=2)]
    assert search_for(links, {"/new/lock-gates": Article("Lock gates")}) == [{"/new/lock-gates": False}] * 2


def test_two_fragments_of_one_page_are_no_rivals():
    links = [lost("/old/lock-gates#a", "Lock gates"), lost("/old/lock-gates#b", "Lock gates", webref_id=2)]
    assert search_for(links, {"/new/lock-gates": Article("Lock gates")}) == [{"/new/lock-gates": True}] * 2


def test_a_page_to_which_another_redirects_is_taken():
    pages, moves = {"/new/lock-gates": Article("Lock gates")}, [("/walks/lock-gates", "/new/lock-gates")]
    assert sure(lost("/boats/lock-gates", "Lock gates"), pages, moves=moves) is None


def test_a_namesake_is_not_taken_for_a_page_that_is_missing_where_its_neighbours_went():
    moves = [(f"/list/{name}.html", f"/m/list/{name}") for name in ("size", "clear", "front", "back", "sort")]
    pages = {new: Article(new) for _, new in moves}
    pages["/m/forward-list/erase"] = Article("forward_list::erase", edited(TEXT, 0.6))
    link = lost("/list/erase.html", was=("list::erase", TEXT))
    assert sure(link, pages) == "/m/forward-list/erase"
    assert search_for([link], pages, moves) == [{"/m/forward-list/erase": False}]


def test_a_pattern_finds_a_page_that_nothing_lists():
    moves = [(f"/item.asp?id={number}", f"/shop/{number}") for number in (311, 312)]
    pages = {"/shop/977": Article("Windlass")}
    assert sure(lost("/item.asp?id=977"), pages, moves=moves, unlisted=pages) == "/shop/977"


def test_what_is_found_teaches_the_pattern_for_the_rest():
    links = [lost(f"/old/{name}.htm", webref_id=number) for number, name in enumerate(("weirs", "pounds"))]
    links += [lost(f"/old/lock-{name}.htm", f"Lock {name}", webref_id=9) for name in ("gates", "keys")]
    pages = {f"/n/{name}/": Article(name.replace("-", " ")) for name in ("weirs", "pounds", "lock-gates", "lock-keys")}
    assert search_for(links, pages, unlisted=["/n/weirs/", "/n/pounds/"]) == [{path: True} for path in pages]


@pytest.mark.parametrize(
    ("old", "new", "other", "guess"),
    [
        ("/docs/a/b.html", "/manual/a/b/", "/docs/c/d/e.html", "/manual/c/d/e/"),
        ("/wiki/Lock_Gates", "/page/lock-gates", "/wiki/Tow_Path", "/page/tow-path"),
        ("/2019/05/show.html", "/blog/show", "/2021/11/rally.html", "/blog/rally"),
        ("/view.php?cat=7&id=12", "/7/item-12.html", "/view.php?cat=9&id=40", "/9/item-40.html"),
        ("/", "/archive/", "/a/b.htm?x=1", "/archive/a/b.htm?x=1"),
    ],
)
def test_one_move_gives_a_guess_for_another(old, new, other, guess):
    moves = Moves()
    moves.add(SITE + old, "https://b.example" + new)
    assert "https://b.example" + guess in moves.forecast(address("http://www.a.example" + other)).guesses


def test_a_link_that_was_sent_to_the_archive_teaches_nothing():
    moves = Moves()
    moves.add(f"{SITE}/a.htm", f"https://web.archive.org/web/2015/{SITE}/a.htm")
    assert not moves.forecast(address(f"{SITE}/b.htm")).guesses


@given(*[st.text("/ab1.?&=%_-(\\[~", max_size=14).map(lambda rest: f"{SITE}/{rest}")] * 3)
def test_no_address_breaks_a_pattern(old, new, other):
    for pattern in patterns_of(old, new):
        guess = pattern.apply(address(other).url)
        assert guess is None or guess.startswith(SITE + "/")


def test_two_posts_of_a_series_are_not_both_sure_to_be_its_one_remaining_post():
    meeting = Article("Lock keepers' meeting", TEXT)
    links = [lost(f"/2019/12/{day}/lock-keepers-meeting.html", was=meeting, webref_id=day) for day in (10, 20)]
    new = "/posts/lock-keepers-meeting"
    assert search_for(links, {new: meeting}) == [{new: False}] * 2
    assert sure(links[0], {new: meeting}) == new
