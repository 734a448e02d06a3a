import pytest

from tests.support.project import Project, links_to

SITE = {
    "index.html": "<title>Home</title>\n"
    + links_to(
        "notes/locks.htm",
        "notes/locks.htm#st%C3%A4irs",
        "notes/",
        "gone.html",
        "https://news.example.co.uk/a",
        "https://www.example.co.uk/b#part",
        "ftp://ann:hunter2@files.example.org/x",
        "mailto:ann@example.org",
        "news:uk.rec.waterways",
        "javascript:alert(1)",
        "notes/locks.htm#nowhere",
    )
    + '<img src="boat.png">',
    "notes/index.html": "<title>Notes &lt;script>alert(1)&lt;/script></title>\n"
    + links_to("../", "locks.htm", "deep%20down.html", "https://news.example.co.uk/a"),
    "notes/locks.htm": '<meta charset="utf-8"><title>Locks</title>\n<a name="stäirs">Staircase locks</a>\n'
    + '<p id="idle">\n'
    + links_to("#stäirs", "../index.html"),
    "notes/deep down.html": "<title>Deep</title>\n" + links_to("/"),
    "lonely.html": "<title>Lonely</title>",
    "WebLinks_Tester.htm": links_to("https://news.example.co.uk/a"),
    "boat.png": "x" * 1500,
}


@pytest.fixture(scope="module")
def scanned(tmp_path_factory):
    """For tests that change neither the site nor the store."""
    project = Project(tmp_path_factory.mktemp("scanned"))
    project.configure('base_url = "https://towpath.example/"')
    project.scan(SITE)
    return project
