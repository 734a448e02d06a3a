"""`weblinks relocate` and `fix --relocated`, against sites on loopback."""

import asyncio
import csv
import gzip

import pytest

from tests.check.running import resolving
from tests.relocation.sites import Article, edited, prose, publish, served, sitemap
from tests.support.project import Project
from tests.support.web import GONE, NETWORK, Reply, Web, redirect, titled
from tests.tester import history
from weblinks.net.relocation.relocation_run import REQUESTS_A_LINK, REQUESTS_A_SITE

GATES = Article("Lock gates", prose("gates") + '<h2 id="oak">Oak</h2>')
TUNNELS = Article("Canal tunnels", prose("tunnels"))
PLAIN = {"Content-Type": "text/plain"}


def prepare(project, links, settings=""):
    """Takes each URL with its text."""
    project.configure(f'root = "site"\nallow_networks = ["{NETWORK}"]\nhost_interval = 0\n{settings}')
    project.scan({"index.html": "".join(f'<a href="{url}">{text}</a>\n' for url, text in links.items())})


def prepare_dead(project, links, settings=""):
    prepare(project, links, settings)
    history.record_check(project.db, dict.fromkeys(links, history.GONE))


def found(project, where="1"):
    query = f"SELECT w.url, r.url FROM relocations r JOIN webrefs w ON w.id = r.webref_id WHERE {where}"
    return dict(project.rows(query))


def test_pages_are_remembered_found_mended_and_the_mend_undone(project, web):
    host, ropes, weirs = web.add({}), Article("Ropes", prose("ropes")), Article("Weirs", prose("weirs"))
    publish(host, {"/a/p1.htm": GATES, "/a/p2.htm": TUNNELS, "/a/p3.htm": ropes, "/a/p4.htm": weirs})
    old = [host.url(path) for path in ("/a/p1.htm#oak", "/a/p2.htm#gone", "/a/p3.htm", "/a/p4.htm")]
    prepare(project, dict.fromkeys(old, "here"))
    project.run("crawl", "checkrefs")
    now = {"/b/gates": GATES, "/b/tunnels": TUNNELS._replace(text=edited(TUNNELS.text, 0.3)), "/b/weirs": weirs}
    publish(host, now)
    host.routes["/a/p4.htm"] = served(Article("Casino bonus", "jackpot roulette " + prose("casino")[::-1]))
    checked = project.run("crawl", "checkrefs", "-a", "recent=0").stderr
    assert "`weblinks relocate` looks for the new address of 4 dead links." in checked

    done = project.run("relocate")
    new = {old[0]: host.url("/b/gates#oak"), old[1]: host.url("/b/tunnels"), old[3]: host.url("/b/weirs")}
    assert found(project, "sure") == found(project) == new
    assert "its title is the title of the old page" in done.stdout
    assert "But it has no anchor #gone." in done.stdout
    assert "3 found for sure, 0 possibly, 1 not found" in done.stderr
    assert any(new[old[0]] in each.read_text("utf-8") for each in project.report.glob("*.htm"))
    project.run("report", "--public", "--output", "public")
    assert not any("/b/gates" in each.read_text("utf-8") for each in (project.folder / "public").glob("*.htm"))

    page = project.site / "index.html"
    before = page.read_text()
    assert "/b/gates" not in project.run("fix").stdout
    project.run("fix", "--relocated", "--write")
    assert [line.split('"')[1] for line in page.read_text().splitlines()] == [new.get(url, url) for url in old]
    assert not found(project)
    project.run("undo")
    assert (page.read_text(), found(project)) == (before, new)


@pytest.fixture(scope="module")
def cold(tmp_path_factory):
    """One run over sites whose links were dead from the start. Each site is named for what is special about it."""
    project = Project(tmp_path_factory.mktemp("cold"))
    with Web(project.folder) as web:
        names = "indexed moved new_home shut catch_all endless acting private outside edited unsure"
        hosts = {name: web.add({}) for name in names.split()} | {"down": web.add(None)}
        for host in hosts.values():
            if host.routes is not None:
                publish(host, {"/new/lock-gates": GATES})
        _make_special(**hosts)
        links = {host.url("/old/lock-gates.htm"): "Lock gates" for host in hosts.values()}
        for name in ("new_home", "outside"):
            del links[hosts[name].url("/old/lock-gates.htm")]
        links[hosts["edited"].url("/old/tunnels.htm")] = "Tunnels"
        prepare_dead(project, links)
        project.rows("UPDATE webref SET display_text = 'Lock gates' WHERE url LIKE '%gates.htm'")
        mended = hosts["edited"].url("/old/tunnels.htm"), hosts["edited"].url("/hidden/tunnels")
        project.run("refs", "set", mended[0], "--url", mended[1])
        yield project, hosts, project.run("crawl", "relocate", "-O", "found.csv").stderr


def _make_special(indexed, moved, new_home, shut, catch_all, endless, acting, private, outside, edited, unsure, **_):
    publish(indexed, {"/new/lock-gates": GATES}, listed=False)
    indexed.routes["/robots.txt"] = Reply(headers=PLAIN, body=f"Sitemap: {indexed.url('/all.xml')}".encode())
    indexed.routes["/all.xml"] = sitemap(map(indexed.url, ("/all.xml", "/bomb.gz", "/1.gz")), "sitemapindex", "sitemap")
    indexed.routes["/bomb.gz"] = Reply(headers=PLAIN, body=gzip.compress(b"<urlset>" + b" " * 40_000_000, 1))
    indexed.routes["/1.gz"] = Reply(headers=PLAIN, body=gzip.compress(sitemap([indexed.url("/new/lock-gates")]).body))
    moved.routes = {"/": redirect(301, new_home.url("/canals/"))}
    new_home.routes = {"/canals/": titled("Canals"), "/canals/old/lock-gates.htm": served(GATES)}
    shut.routes["/robots.txt"] = Reply(headers=PLAIN, body=b"User-agent: *\nDisallow: /new/lock")
    catch_all.routes |= dict.fromkeys(("*", "/new/lock-gates"), titled("Page not found", "Sorry, it does not exist."))
    endless.routes = lambda request: served(
        Article(request.path), [(f"/{len(endless.requests)}-{n}/old/", "Lock gates") for n in range(30)]
    )
    acting.routes["/"] = served(Article("Home"), [("/logout", "Old"), ("/old?action=delete", "Lock gates")])
    private.routes["/new/lock-gates"] = redirect(301, outside.url("/new/lock-gates"))
    outside.routes["/robots.txt"] = Reply(headers=PLAIN, body=b"User-agent: *\nDisallow: /")
    publish(edited, {"/hidden/lock-gates": GATES}, listed=False)
    publish(unsure, {"/north/lock-gates": GATES, "/south/lock-gates": GATES})


@pytest.mark.parametrize(
    ("name", "home", "path"),
    [
        ("indexed", "indexed", "/new/lock-gates"),
        ("moved", "new_home", "/canals/old/lock-gates.htm"),
        ("edited", "edited", "/hidden/lock-gates"),
    ],
)
def test_sitemaps_the_new_home_and_the_owners_edits_lead_to_the_page(cold, name, home, path):
    project, hosts, _ = cold
    assert found(project, "sure")[hosts[name].url("/old/lock-gates.htm")] == hosts[home].url(path)


@pytest.mark.parametrize("name", ["shut", "catch_all", "acting", "private", "down"])
def test_a_page_that_was_not_fetched_or_did_not_pass_is_not_proposed(cold, name):
    project, hosts, _ = cold
    assert hosts[name].url("/old/lock-gates.htm") not in found(project)


def test_it_keeps_to_robots_txt_and_its_budget_and_does_not_act(cold):
    _, hosts, _ = cold
    assert not hosts["shut"].asked("/new/lock-gates")
    assert [each.path for each in hosts["outside"].requests] == ["/robots.txt"]
    assert not [each for each in hosts["acting"].requests if "logout" in each.path or "delete" in each.path]
    assert len(hosts["endless"].requests) <= REQUESTS_A_SITE + REQUESTS_A_LINK + 1


def test_the_feed_has_the_rows_of_the_view(cold):
    project, _, _ = cold
    with (project.folder / "found.csv").open(encoding="utf-8-sig") as feed:
        assert sorted(row["url"] for row in csv.DictReader(feed)) == project.column(
            "SELECT url FROM relocations ORDER BY 1"
        )


def test_only_a_site_that_was_down_is_searched_again_within_a_month(cold):
    project, hosts, said = cold
    assert "1 page could not be sought" in said
    asked = sum(len(each.requests) for each in hosts.values())
    assert "Looking for 1 page on 1 site. Skipped 9 sought in the last 30 days" in project.run("relocate").stderr
    assert sum(len(each.requests) for each in hosts.values()) == asked


def test_fix_leaves_what_is_possible_old_or_defunct(cold):
    project, hosts, _ = cold
    old = {name: hosts[name].url("/old/lock-gates.htm") for name in hosts}
    project.rows("UPDATE relocation_search SET searched_at = datetime('now', '-31 days') WHERE url = ?", old["moved"])
    project.rows("UPDATE webref SET defunct_at = '2020-01-01' WHERE url = ?", old["edited"])
    done = project.run("fix", "--relocated")
    assert [name for name in hosts if f"{old[name]} ->" in done.stdout] == ["indexed"]
    assert all(words in done.stderr for words in ("only possible", "over a month ago", "marked it defunct"))


def test_an_outage_keeps_what_was_found_and_the_address_guard_holds(project, web):
    host = web.add({})
    publish(host, {"/new/lock-gates": GATES})
    prepare_dead(project, {host.url("/old/lock-gates"): "Lock gates"})
    project.run("relocate")
    asked = len(host.requests)
    project.configure("")
    assert "could not be sought" in project.run("relocate", "--again").stderr
    assert (len(host.requests), len(found(project, "sure"))) == (asked, 1)
    history.record_check(project.db, {})
    assert not found(project)


def test_the_archive_tells_what_a_page_said(project, web):
    host, archive = web.add({}), web.add({})
    publish(host, {"/new/gates": GATES, "/new/tunnels": TUNNELS})
    url = host.url("/p1.htm")
    copy = served(GATES)
    copy.headers["Memento-Datetime"] = "Wed, 04 Mar 2015 05:06:07 GMT"
    archive.routes = {f"/web/19960101/{url}": copy}
    prepare_dead(project, {url: "here"}, f'archive_url = "{archive.url("/web/")}"')
    project.run("relocate")
    assert not (found(project) or archive.requests)
    assert "that of the archive's copy" in project.run("relocate", "--archive").stdout
    assert project.rows("SELECT url, sure, old_title FROM relocations") == [
        (host.url("/new/gates"), 1, "Lock gates | Example")
    ]


def test_a_run_that_is_out_of_time_keeps_its_finds_and_the_next_goes_on(project, web):
    async def stalled(_):
        await asyncio.sleep(60)
        return GONE

    host = web.add({})
    publish(host, {"/new/lock-gates": GATES, "/new/canal-tunnels": TUNNELS}, mapped=True)
    host.routes["/new/canal-tunnels"] = stalled
    prepare_dead(project, {host.url("/lock-gates"): "Lock gates", host.url("/canal-tunnels"): "Canal tunnels"})
    assert "with 1 to go" in project.run("relocate", "--set", "max_runtime=3").stderr
    assert list(found(project, "sure")) == [host.url("/lock-gates")]
    host.routes["/new/canal-tunnels"] = served(TUNNELS)
    assert "Looking for 1 page" in project.run("relocate").stderr
    assert len(found(project, "sure")) == 2


def test_only_the_chosen_links_are_sought_and_an_id_is_sought_again(project, web):
    host = web.add({})
    publish(host, {"/new/lock-gates.htm": GATES, "/new/canal-tunnels.htm": TUNNELS})
    gates, tunnels = host.url("/old/lock-gates.htm"), host.url("/old/canal-tunnels.htm")
    prepare_dead(project, {gates: "Lock gates", tunnels: "Canal tunnels"})
    project.run("relocate", "--match", "TUNNEL")
    assert found(project) == {tunnels: host.url("/new/canal-tunnels.htm")}
    publish(host, {"/new/lock-gates.htm": GATES, "/newer/canal-tunnels.htm": TUNNELS})
    project.run("relocate", "--id", tunnels)
    assert found(project) == {tunnels: host.url("/newer/canal-tunnels.htm")}


def test_a_site_that_gave_up_its_www_is_found_without_it(project, web):
    host = web.add({"/lock-gates.htm": served(GATES)})
    old, new = (f"http://{name}:{host.port}/lock-gates.htm" for name in ("www.canals.test", "canals.test"))
    prepare_dead(project, {old: "Lock gates"})
    project.run("relocate", program=resolving({"canals.test": [host.ip]}))
    assert found(project) == {old: new}
