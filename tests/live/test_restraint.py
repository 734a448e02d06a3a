"""What a live crawl leaves alone, where it stops, and what it says of the pages that it could not read."""

import calendar
import gzip
import json
import secrets
from datetime import date, timedelta
from itertools import product
from string import ascii_lowercase

import pytest

from tests.live.support import IGNORING, crawl, linking, pages, paths, problems, typed
from tests.support.project import links_to
from tests.support.web import NETWORK, Reply, redirect, silence, titled
from weblinks.config import Config
from weblinks.core.site.live.look_alikes import LookAlikes
from weblinks.core.site.live.skipped_links import why_it_acts
from weblinks.spiders.omissions import Omissions

FAST = f'allow_networks = ["{NETWORK}"]\nhost_interval = 0\n'
LOGIN = titled("Log in", "<form method=post><input type=password></form>")


@pytest.mark.parametrize(
    "path",
    """/logout /users/sign_out /Account/LogOff /logout.php?x=1 /wp-login.php?action=logout /?logout /ucp.php?mode=logout
    /item?id=1&action=delete /?do=deleteUser /index.php?task=user.logout /index.php?route=account/logout /posts/7/delete
    /remove/7 /delete.php?id=7 /shop?add-to-cart=7 /list?del=7 /post.php?_wpnonce=1a""".split(),  # noqa: SIM905
)
def test_a_url_that_acts(path):
    assert why_it_acts(f"https://a.test{path}", logged_in=False)


@pytest.mark.parametrize(
    "path",
    """/how-to-delete-files /sql/delete.html /search?q=logout /search?q=delete /icons/logout.png?v=2 /delegates?id=1
    /?action=view /watch?v=1 /logout-tips/ /wiki?title=Delete /blog/cancel-culture /css/reset.css?v=1""".split(),  # noqa: SIM905
)
def test_a_url_that_only_speaks_of_an_action(path):
    assert not why_it_acts(f"https://a.test{path}", logged_in=True)


def test_a_bare_verb_acts_only_for_someone_who_is_logged_in():
    assert [bool(why_it_acts("https://a.test/a/delete", logged_in=each)) for each in (True, False)] == [True, False]


def test_links_that_act_or_fail_by_design_are_skipped(project, web):
    marked = """<a href=/bye>Sign out</a> <a href=zap onclick="return confirm('Sure?')">x</a>
                <a href=post data-method=delete>x</a>"""
    hrefs = ("/logout", "item?action=delete", "away", "post", "/cdn-cgi/l/email-protection#a1", "xmlrpc.php?rsd")
    site = web.add({"/in/": linking(*hrefs, text=marked), "/in/post": linking("./")})
    site.routes["/in/away"] = redirect(302, "/signout")
    project.configure(f'{FAST}[hosts."{site.ip}"]\nheaders = {{ Cookie = "s=1" }}')
    said = project.run("check", site.url("/in/")).stderr
    assert sorted(paths(site)) == ["/in/", "/in/away", "/in/post", "/robots.txt"]
    assert site.asked("/in/post")[0].headers["cookie"] == "s=1"
    assert f"{site.url('/logout')} (it logs out)" in said
    assert "Skipped 5 links" in said
    assert "Skipped 2 endpoints" in said
    assert project.rows("SELECT * FROM problems") == []
    crawl(project, "follow_actions=1", IGNORING)
    assert site.asked("/in/zap")
    assert site.asked("/in/item?action=delete")


def test_pages_that_lead_to_a_login_make_the_crawl_incomplete(project, web):
    site = web.add({"/": linking("a", "b", "c", "login"), "/login": LOGIN, "/a": linking("/", "gone")})
    site.routes |= {"/b": linking("/"), "/c": linking("/")}
    project.configure(f'{FAST}[hosts."{site.ip}"]\nheaders = {{ Cookie = "s=1" }}')
    assert "incomplete" not in crawl(project, f"url={site.url()}").stderr
    site.routes |= {"/a": redirect(302, "/login"), "/b": LOGIN, "/c": Reply(401), "/gone": linking("/")}
    said = project.run("check", status=2).stderr
    assert "incomplete: 3 pages behind a login" in said
    assert "Renew the login" in said
    assert "a" in pages(project)
    site.routes["/"] = redirect(302, "/login")
    assert "leads to a login" in crawl(project, status=2).stderr


def test_a_login_service_that_sends_strangers_back_hides_nothing(project, web):
    site = web.add({"/sso/": redirect(302, "/", Set_Cookie="guest=1; Path=/"), "/a": linking("/")})
    site.routes["/"] = lambda asked: linking("a") if "cookie" in asked.headers else redirect(302, "/sso/")
    assert "incomplete" not in crawl(project, f"url={site.url()}").stderr
    assert pages(project) == {"/", "a"}


def test_cookies_keep_session_ids_out_of_the_links(project, web):
    def shop(request):
        session = secrets.token_hex(16)
        query = "" if "SID=" in request.headers.get("cookie", "") else f"?sid={session}"
        return Reply(200, {"Set-Cookie": f"SID={session}"}, links_to("/" + query, "/a" + query).encode())

    site = web.add({"/": shop, "*": shop, "/robots.txt": Reply(404)})
    crawl(project, f"url={site.url()}")
    assert pages(project) == {"/", "a"}


def test_max_runtime_ends_a_crawl_which_keeps_what_it_knew(project, web):
    site = web.add({"/": linking("slow"), "/slow": linking("deep"), "/deep": linking("/", "gone")})
    crawl(project, f"url={site.url()}")
    site.routes |= {"/": linking("slow", "new"), "/new": linking("/"), "/slow": silence}
    project.configure(f"{FAST}max_runtime = 2")
    done = project.run("check", "--format", "json", status=1)
    assert json.loads(done.stdout)["incomplete"]
    assert "because of max_runtime" in done.stderr
    assert pages(project) == {"/", "new", "slow", "deep"}
    assert problems(project, "missing_file") == [("deep", "gone")]
    assert "Raise max_runtime" in project.run("check", "--severity", "missing_file=off", status=2).stderr


def visited(page):
    """Walks a site of which `page` gives each URL's text and links."""
    runs, met, level, asked = LookAlikes(25), {"/"}, ["/"], 0
    while level and asked < 5_000:
        deeper, asked = [], asked + len(level)
        for path in level:
            text, links = page(path)
            new = [f"http://a.test{each}" for each in dict.fromkeys(links) if each not in met]
            met.update(links)
            deeper += runs.worth_following(f"http://a.test{path}", text.encode(), new)
        level = [each.removeprefix("http://a.test") for each in deeper]
    return asked


def test_a_branching_calendar_ends_early():
    def page(path):
        day = date.fromisoformat(path[-10:] if path != "/" else "2020-01-01")
        links = [f"/events/{day + timedelta(days)}" for days in (-365, -30, -7, -1, 1, 7, 30, 365)]
        return f"<script>{secrets.token_urlsafe()}</script>No events on {calendar.month_name[day.month]} {day}", links

    assert visited(page) < 1_000


def test_a_folder_that_holds_itself_ends_early():
    assert visited(lambda path: ("Welcome", [path + "more/"])) < 40


@pytest.mark.parametrize("kind", ["chapters", "gallery"])
def test_a_long_run_of_real_pages_is_read(kind):
    words = list(map("".join, product(ascii_lowercase, repeat=2)))

    def page(path):
        if path.endswith(".jpg") or (number := int(path[2:] or 0)) == 90:
            return "", []
        return (
            (words[number], [f"/p{number + 1}"]) if kind == "chapters" else ("", [f"/p{number + 1}", f"/{number}.jpg"])
        )

    assert visited(page) == (91 if kind == "chapters" else 181)


def test_a_page_that_crashes_keeps_its_last_known_links(project, web):
    outside = web.add({})
    post = linking("deep#x", "gone", outside.url("/gone"), text="<base href=/sub/><title>Post</title><p id=top-row>")
    site = web.add({"/": linking("post#top-row", "post#lost"), "/post": post, "/sub/deep": linking("/", "lost")})
    project.configure(FAST)
    project.run("check", site.url(), "--write-baseline", "base.json")
    before = project.rows("SELECT * FROM web_links")
    site.routes["/post"] = titled("Busy", status=503, Retry_After="0")
    done = project.run("check", "--format", "json", status=1)
    assert "Kept the last known links of 1 page" in done.stderr
    assert project.rows("SELECT * FROM web_links") == before
    assert project.column("SELECT target FROM problems WHERE kind = 'missing_file' ORDER BY 1") == [
        "sub/gone",
        "sub/lost",
    ]
    assert problems(project, "unverified") == [("post", None)]
    assert len(problems(project, "missing_fragment")) == 2


def test_an_unreachable_robots_txt_forbids_the_crawl(project, web):
    site = web.add({"/robots.txt": b""})
    assert "obey_robots" in crawl(project, f"url={site.url()}", status=2).stderr
    assert set(paths(site)) == {"/robots.txt"}


def test_a_folder_that_is_typed_without_its_slash_is_the_site(project, web):
    site = web.add({"/in": redirect(301, "/in/"), "/in/": linking("a", "/"), "/in/a": linking("./"), "/": linking("x")})
    crawl(project, f"url={site.url('/in')}", IGNORING)
    assert paths(site) == ["/robots.txt", "/in", "/in/", "/in/a"]
    assert project.column("SELECT url FROM webrefs") == [site.url()]
    crawl(project, f"url={site.url('/in')}", IGNORING)
    assert pages(project) == {"/", "a"}


def sitemap(*urls):
    return f"<urlset>{''.join(f'<url><loc>{url}</loc></url>' for url in urls)}</urlset>".encode()


def test_the_sitemap_that_robots_txt_names_is_read_as_far_as_the_rules_go(project, web):
    site = web.add({"/in/": linking("./"), "/in/orphan": linking("./")})
    site.routes["/robots.txt"] = typed("text/plain", f"Sitemap: {site.url('/map')}\nSitemap: /none.xml".encode())
    site.routes["/map"] = typed("text/xml", sitemap(*map(site.url, ("/in/orphan", "/in/gone", "/out"))))
    crawl(project, f"url={site.url('/in/')}")
    assert [href for _, href in problems(project, "missing_file")] == [site.url("/in/gone")]
    assert "orphan" in pages(project)
    assert len(problems(project, "unverified")) == 1
    assert not site.asked("/out")


@pytest.mark.parametrize("kind", ["text/xml", "text/html", "application/gzip"])
def test_a_sitemap_may_be_given_as_the_site(project, web, kind):
    site = web.add({"/a": linking("lost"), "/start": redirect(301, "/map")})
    body = sitemap(site.url("/a"), site.url("/gone"))
    site.routes["/map"] = typed(kind, gzip.compress(body) if "gzip" in kind else body)
    crawl(project, f"url={site.url('/start')}")
    assert problems(project, "missing_file") == [("(map)", site.url("/gone")), ("a", "lost")]


def test_a_start_url_that_is_only_a_file_is_no_clean_site(project, web):
    site = web.add({"/a.txt": typed("text/plain", b"Hello")})
    assert "no page or sitemap" in crawl(project, f"url={site.url('/a.txt')}", status=2).stderr


def test_a_limit_that_the_user_did_not_choose_leaves_the_crawl_undone():
    def remedy(config):
        omissions = Omissions(config)
        omissions.by_limit["max_links"] = 1
        return omissions.remedy(logged_in=False)

    assert remedy(Config()).startswith("Raise max_links")
    assert remedy(Config(max_links=10)) is None
