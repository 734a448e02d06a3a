import json
import os
from concurrent.futures import ThreadPoolExecutor

import jinja2
import pytest

from tests.sources.support import register, snapshot, write_notes
from weblinks.api import Webrefs

A, B = "https://a.example/", "https://b.example/"


def test_a_dry_run_shows_the_real_ids_and_changes_nothing(project):
    write_notes(project, {"a.txt": f"first\nSee {A}.\x1b[2J\n"})
    for expected in ("+W1W+", "+W2W+"):
        before = snapshot(project.folder)
        done = project.run("encode", "notes/*.txt")
        assert done.stdout.splitlines()[2:] == ["@@ -2,1 +2,1 @@", rf"-See {A}.\x1b[2J", rf"+See {expected}.\x1b[2J"]
        assert snapshot(project.folder) == before
        register(project, B)


def test_every_byte_outside_a_url_is_kept_and_undo_restores_the_rest(project):
    def files(url):
        text = f"café {url},\r\nend\r"
        return {f"{each}/é [1].txt": text.encode(each) for each in ("utf-8", "utf-8-sig", "utf-16", "cp1252")}

    notes = write_notes(project, files(A) | {"logo.png": b"\x89PNG\0 " + A.encode()})
    (notes / "utf-8/é [1].txt").chmod(0o751)
    before = snapshot(notes)
    project.run("encode", "notes", "--write")
    assert snapshot(notes) == before | files("+W1W+")
    assert (notes / "utf-8/é [1].txt").stat().st_mode & 0o777 == (0o666 if os.name == "nt" else 0o751)
    assert project.rows("SELECT id, url, issue, source_uses FROM webrefs") == [(1, A, "", 4)]
    assert "Nothing to change" in project.run("encode", "notes/utf-8/é [1].txt", "--write").stderr
    project.run("undo")
    assert snapshot(notes) == before
    assert project.rows("SELECT id, source_uses FROM webrefs") == [(1, 4)]  # as plain URLs again
    assert sorted(each.name for each in project.folder.iterdir()) == ["notes", "weblinks.db"]
    assert "Nothing to undo" in project.run("undo").stderr


def test_the_encoding_is_asked_for_only_when_a_url_needs_it(project):
    notes = write_notes(project, {"a.txt": f"\n“{A}café”".encode("cp1252")})
    assert f"notes{os.sep}a.txt:2" in project.run("encode", "notes", "--write", status=2).stderr
    assert not project.db.exists()
    project.run("encode", "notes", "--write", "--encoding", "windows-1252")
    assert snapshot(notes) == {"a.txt": b"\n\x93+W1W+\x94"}
    assert project.column("SELECT url FROM webrefs") == [f"{A}caf%C3%A9"]


def test_an_id_that_the_sources_already_use_is_not_given_out(project):
    notes = write_notes(project, {"a.txt": A, "b.txt": "x\n+W01W+"})
    before = snapshot(notes)
    error = project.run("encode", "notes", "--write", status=2).stderr
    assert f"notes{os.sep}b.txt:2 already has +W1W+" in error
    project.configure('sources = ["notes/*.txt"]')
    assert "wrong store" in project.run("encode", "notes/a.txt", "--write", status=2).stderr
    assert "wrong store" in project.run("encode", "-", input=f"+W1W+ {A}", status=2).stderr
    assert snapshot(notes) == before
    assert not project.db.exists()


def test_filters_that_run_at_once_agree_on_ids(project):
    register(project, A)
    urls = [f"{B}{number}" for number in range(4)]
    with ThreadPoolExecutor(4) as pool:
        tokens = list(pool.map(lambda url: project.run("encode", "-", input=url).stdout, urls))
    ids = dict(project.rows("SELECT url, id FROM webrefs"))
    assert tokens == [f"+W{ids[url]}W+" for url in urls]


def test_an_id_that_a_filter_gave_out_is_never_renumbered(project):
    project.scan({"index.html": f'<a href="{A}">x</a>'})
    assert project.run("encode", "-", input=A).stdout == "+W1W+"
    project.run("refs", "import", "-", input=f"ID,URL\n1,{B}\n", status=2)
    assert project.rows("SELECT id, url FROM webrefs") == [(1, A)]


def test_a_mistyped_token_from_a_filter_blocks_its_id_until_the_map_is_made_anew(project):
    register(project, A)
    project.run("decode", "-", input="+W2W+", status=1)
    assert "run `weblinks map`" in project.run("encode", "-", input=B, status=2).stderr
    project.run("map")
    assert project.run("encode", "-", input=B).stdout == "+W2W+"


def test_decode_escapes_once_and_follows_rulings(project):
    register(project, f"{A}?a=1&b=2", B, f"{B}old")
    project.run("refs", "set", 1, "--text", "<R&D> +W2W+")
    project.run("refs", "set", 2, "--defunct")
    project.run("refs", "set", 3, "--text", "Old")
    project.run("refs", "merge", 3, 2)
    assert project.run("decode", "-", input="+W001W+|+W2W+|+W3W+|+WnnnnW+").stdout.split("|") == [
        f'<a href="{A}?a=1&amp;b=2">&lt;R&amp;D&gt; +W2W+</a>',
        f'<a href="{B}">Link</a> (Defunct)',
        f'<a href="{B}">Old</a> (Defunct)',
        "+WnnnnW+",
    ]
    done = project.run("decode", "-", "--show-url", "--anchors", input='<p id="webref-2-2">+W2W+ +W2W+')
    link = f'<a href="{B}" id="%s">Link</a> ({B}) (Defunct)'
    assert done.stdout == f'<p id="webref-2-2">{link % "webref-2"} {link % "webref-2-3"}'


def test_an_unknown_id_is_recorded_with_its_place(project):
    register(project, A)
    write_notes(project, {"a.txt": f"+W1W+\n+W77W+ +W{'9' * 5000}W+"})
    done = project.run("decode", "notes/a.txt", status=1)
    assert done.stdout == f'<a href="{A}">Link</a>\nMissing Reference Missing Reference'
    project.run("decode", "-", input="+W78W+", status=1)
    places = project.rows("SELECT source, line, webref_id FROM source_use WHERE webref_id IN (77, 78) ORDER BY 3")
    assert places == [("notes/a.txt", 2, 77), ("-", 1, 78)]
    assert "notes/a.txt" in project.run("refs", "errors", status=None).stdout
    assert len(json.loads(project.run("map", "--format", "json").stdout)) == 2


def test_decode_mirrors_the_sources_in_a_folder_and_never_over_them(project):
    register(project, A)
    project.run("refs", "set", 1, "--text", "Café")
    notes = write_notes(project, {"deep/a.txt": "+W1W+\r\n", "deep/old.txt": b"\xe9 +W1W+"})
    before = snapshot(notes)
    project.run("decode", "notes/**/*.txt", "-o", "out", "--suffix", ".htm")
    assert snapshot(project.folder / "out") == {
        "deep/a.htm": f'<a href="{A}">Café</a>\r\n'.encode(),
        "deep/old.htm": f'é <a href="{A}">Caf&#233;</a>'.encode("cp1252"),
    }
    assert "would overwrite" in project.run("decode", "notes", "-o", "notes", status=2).stderr
    assert snapshot(notes) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "There are no sources"),
        (("notes/*.md",), f"No file matches notes{os.sep}*.md"),
        (("notes/a.csv",), "--column"),
        (("notes/wide.txt",), "--encoding utf-16"),
        (("notes/cut.txt",), "cut short"),
        (("notes", "--encoding", "ansi-ish"), "an encoding such as"),
        (("notes", "-"), "by itself"),
    ],
)
def test_bad_sources_are_named(project, arguments, message):
    write_notes(project, {"a.csv": f"1,{A},x", "wide.txt": A.encode("utf-16-le"), "cut.txt": A.encode("utf-16")[:-1]})
    assert message in project.run("encode", *arguments, "--write", status=2).stderr


def test_the_api_sees_edits_to_the_register_and_records_what_is_missing(project):
    webrefs = Webrefs(project.db)
    assert webrefs.encode(f"See {A}.") == "See +W1W+."
    assert webrefs.decode("<b>+W1W+") == f'<b><a href="{A}">Link</a>'
    project.run("refs", "set", 1, "--url", B)
    assert webrefs.decode("+W1W+ +W9W+") == f'<a href="{B}">Link</a> Missing Reference'
    assert webrefs.missing == ["9"]
    assert project.column("SELECT webref_id FROM source_use") == [9]


@pytest.mark.parametrize(("autoescape", "bold"), [(True, "&lt;b&gt;"), (False, "<b>")])
def test_the_jinja_filter_escapes_as_its_template_does(project, autoescape, bold):
    register(project, A)
    environment = jinja2.Environment(autoescape=autoescape)
    environment.filters["webrefs"] = Webrefs(project.db).jinja_filter(anchors=True)
    template = environment.from_string("{{ note | webrefs }}{{ note | safe | webrefs }}")
    link = f'<a href="{A}" id="webref-1%s">Link</a>'
    for _ in range(2):
        assert template.render(note="<b>+W1W+") == f"{bold}{link % ''}<b>{link % '-2'}"


def test_an_unknown_id_keeps_all_its_digits(project):
    register(project, "https://a.example/")
    long, longer = "1234567890" * 3, "9" * 5000
    write_notes(project, {"a.txt": f"+W{long}W+ +W77W+"})
    project.run("decode", "-", input=f"+W{longer}W+", status=1)
    for command in (["map", "notes"], ["map", "notes", "--list"], ["refs", "errors"]):
        listed = json.loads(project.run(*command, "--format", "json").stdout)
        assert {each["id"] for each in listed} == {77, long, longer}
    assert project.run("refs", "add", "https://b.example/").stdout == "2\n"


def test_encode_takes_data_and_code_only_when_they_are_named(project):
    names = ("a.txt", "b.json", "c.css", "d.py", "Makefile")
    write_notes(project, dict.fromkeys(names, f"{A}\n"))

    def encoded():
        return [name for name in names if "+W1W+" in (project.folder / "notes" / name).read_text()]

    assert "Skipped 4 files" in project.run("encode", "notes", "--write").stderr
    assert encoded() == ["a.txt"]
    project.run("encode", "notes/b.json", "notes/*.css", "--write")
    assert encoded() == ["a.txt", "b.json", "c.css"]
