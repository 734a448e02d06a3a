"""What a folder tells its server: includes, indexes, redirects and symlinks."""

import sys

import pytest

from tests.support.project import links_to
from tests.support.systems import needs_symlinks


def problems(project, files=None):
    project.write(files or {})
    project.run("audit", "site", "-q", status=None)
    return project.rows("SELECT kind, page, line, href FROM problems ORDER BY page, line, href")


@pytest.mark.parametrize(("page", "part"), [("index.shtml", "nav.html"), ("index.html", "nav.inc")])
def test_an_included_link_is_judged_from_the_page_that_shows_it(project, page, part):
    files = {
        page: f'\n<!--#include virtual="inc/{part}" -->\n' + links_to("#menu", "#gone"),
        f"inc/{part}": links_to("about.html", "/gone.html", "https://a.example/") + '<!--# include file="end.ssi"-->',
        "inc/end.ssi": '<p id="menu">',
        "about.html": links_to(page),
        ".htaccess": f"DirectoryIndex {page}",
    }
    always = [("missing_file", f"inc/{part}", 2, "/gone.html")]
    assert problems(project, files) == [*always, ("missing_fragment", page, 4, "#gone")]
    project.run("fix", "--suggestions", "--write")
    project.run("fix", "--replace", "https://a.example/", "https://b.example/", "--write")
    assert (project.site / "inc" / part).read_text() == files[f"inc/{part}"].replace("a.example", "b.example")
    # Only the file at the end of the chain changes, and yet the page is read again.
    edited = {"inc/end.ssi": '<p id="menu"><a id="gone" href="end.ssi">'}
    assert problems(project, edited) == [*always, ("missing_file", page, 2, "end.ssi")]


def test_includes_that_are_missing_or_go_round(project):
    files = {
        "index.html": '<!--#include file="a.inc" --><!--#include virtual="/gone.inc" -->' + links_to("#unknown"),
        "a.inc": '<!--#include file="a.inc" --><!--#include file="index.html" -->',
    }
    assert problems(project, files) == [("missing_file", "index.html", 1, "/gone.inc")]


def test_a_folder_answers_as_its_htaccess_says(project):
    files = {
        "index.html": links_to("a/", "a/b/", "files", "files/closed/", "files/none/"),
        "a/.htaccess": "DirectoryIndex gone.html home.html",
        "a/home.html": links_to("/"),
        "a/b/index.html": "",
        "files/.htaccess": "Options +FollowSymLinks +Indexes",
        "files/list.csv": "",
        "files/closed/.htaccess": "Options -Indexes",
    }
    assert problems(project, files) == [
        ("unreferenced", "a/b/index.html", None, None),
        ("missing_file", "index.html", 2, "a/b/"),
        ("missing_file", "index.html", 4, "files/closed/"),
        ("missing_file", "index.html", 5, "files/none/"),
    ]


def test_a_redirect_that_ends_at_nothing(project):
    rules = "/a /b\n/b /new.html\n/c /gone.html\n/d/* /e/:splat\n/f https://a.example/\n/g /.netlify/functions/g 200"
    wanted = [("missing_file", "_redirects", 3, "/gone.html")]
    assert problems(project, {"index.html": "", "new.html": "", "_redirects": rules}) == wanted
    assert problems(project, {"index.html": "edited"}) == wanted


@needs_symlinks
def test_folders_that_link_to_each_other_are_not_listed_in_every_order(project):
    names = "abcdefgh"
    project.write({f"{name}/index.html": links_to("/") for name in names})
    for one in names:
        for other in set(names) - {one}:
            (project.site / one / other).symlink_to(f"../{other}")
    found = problems(project, {"index.html": links_to("a/b/c/a/d/", "a/b/c/gone.html")})
    assert [each for each in found if each[3]] == [("missing_file", "index.html", 2, "a/b/c/gone.html")]
    assert project.column("SELECT count(DISTINCT page) FROM raw_links") == [1 + 8 * 8]


def test_a_page_with_a_huge_base_is_refused(project):
    page = f'<base href="/{"a" * 3000}/">' + links_to("b")
    assert problems(project, {"index.html": page}) == [("unreadable_page", "index.html", None, None)]


def test_a_name_that_a_browser_reads_otherwise(project):
    asking = {} if sys.platform == "win32" else {"why?.html": "why%3F.html"}  # Windows has no such name
    home = "<meta charset=utf-8>" + links_to("C#.html#top", *asking, "a\u200b.html")
    project.write({"index.html": home, **dict.fromkeys(("C#.html", *asking, "a.html"), links_to("/"))})
    assert "missing file a\\u200b.html" in project.run("audit", "site", status=1).stdout
    suggested = project.column("SELECT suggestion FROM problems WHERE kind = 'missing_file' ORDER BY line")
    assert suggested == ["C%23.html#top", *asking.values(), "a.html"]
