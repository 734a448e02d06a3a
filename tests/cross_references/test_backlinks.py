import json

import pytest

from tests.support.project import links_to

TO_LOCKS = [("index.html", 2), ("index.html", 3), ("index.html", 12), ("notes/index.html", 3)]
TO_STAIRS = [("index.html", 3), ("notes/locks.htm", 4)]
TO_NEWS = [("index.html", 6), ("notes/index.html", 5)]


def places(project, subject, **options):
    found = json.loads(project.run("backlinks", subject, "--format", "json", **options).stdout)
    return [(each["page"], each["line"]) for each in found]


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ("notes/locks.htm", TO_LOCKS),
        (r".\notes\locks.htm", TO_LOCKS),
        ("site/notes/locks.htm", TO_LOCKS),
        ("https://towpath.example/notes/locks.htm", TO_LOCKS),
        ("notes/locks.htm#stäirs", TO_STAIRS),
        ("/notes/locks.htm#st%C3%A4irs", TO_STAIRS),
        ("notes/locks.htm#idle", []),
        ("notes", [("index.html", 4)]),
        ("/", [("notes/deep down.html", 2), ("notes/index.html", 2), ("notes/locks.htm", 5)]),
        ("notes/deep%20down.html", [("notes/index.html", 4)]),
        ("gone.html", [("index.html", 5)]),
        ("lonely.html", []),
        ("HTTPS://News.Example.co.uk:443/a", TO_NEWS),
        ("news.example.co.uk/a", TO_NEWS),
        ("https://www.example.co.uk/b", [("index.html", 7)]),
        ("https://www.example.co.uk/b#other", []),
        ("mailto:ann@example.org", [("index.html", 9)]),
    ],
)
def test_subject_is_understood_as_people_write_it(scanned, subject, expected):
    assert places(scanned, subject) == expected


def test_webref_by_id_or_token(scanned):
    [number] = scanned.column("select id from webrefs where url = 'https://news.example.co.uk/a'")
    assert places(scanned, number) == places(scanned, f"+W{number}W+") == TO_NEWS


def test_text_has_place_href_and_title(scanned):
    done = scanned.run("backlinks", "boat.png")
    assert (done.stdout, done.stderr) == ("index.html:13: boat.png  (Home)\n", "1 link in 1 file to boat.png.\n")


@pytest.mark.parametrize(
    ("subject", "message"), [("locks.htm", "Did you mean 'notes/locks.htm'?"), ("999", "There is no webref 999.")]
)
def test_unknown_subject_is_one_line(scanned, subject, message):
    assert message in scanned.run("backlinks", subject, status=2).stderr


def test_url_with_many_fragments_and_file_named_like_an_id(project):
    project.scan({"index.html": links_to("1", *(f"https://example.org/#{n}" for n in range(12))), "1": ""})
    assert places(project, "https://example.org") == [("index.html", line) for line in range(2, 14)]
    assert places(project, "1") == [("index.html", 1)]


def test_a_password_in_a_link_is_not_shown(project):
    project.scan({"index.html": '<a href="ftp://ann:secret@a.test/f">f</a>'})
    assert project.run("backlinks", "1").stdout == "index.html:1: ftp://ann@a.test/f\n"
