import pytest

from tests.sources.support import register, snapshot, sql, write_notes

A = "https://a.example/"


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")])
def test_a_csv_export_keeps_every_byte_outside_its_urls(project, delimiter, encoding):
    def export(url):
        text = f'Notes\r\n\r\nId|Body|Other\r\n1|{url}|{A}\r\n||\r\n"2"|"é ""{url}""\nand {url}."| x \r\n3'
        return {"notes.csv": text.replace("|", delimiter).encode(encoding)}

    notes = write_notes(project, export(A))
    project.run("encode", "notes/notes.csv", "--column", "body", "--page", "Notes/Note_{ID}.htm", "--write")
    assert snapshot(notes) == export("+W1W+")
    assert project.rows("SELECT source, key, line, page FROM source_use") == [
        ("notes/notes.csv:body", key, line, f"Notes/Note_{key}.htm") for key, line in (("1", 1), ("2", 1), ("2", 2))
    ]
    project.run("undo")
    assert snapshot(notes) == export(A)


def test_decoding_a_csv_export_gives_a_csv_file(project):
    register(project, A)
    write_notes(project, {"notes.csv": 'ID,Text\n1,+W1W+\n2,"""+W1W+"", x"\n'})
    done = project.run("decode", "notes/notes.csv", "--column", "Text")
    assert done.stdout == f'ID,Text\n1,"<a href=""{A}"">Link</a>"\n2,"""<a href=""{A}"">Link</a>"", x"\n'


@pytest.mark.parametrize("definition", ["(k, [the text], more)", "(k PRIMARY KEY, [the text], more) WITHOUT ROWID"])
def test_sqlite_cells_keep_their_types_and_undo_spares_an_edited_one(project, definition):
    db, table = project.folder / "notes.db", '"my ""notes"""'
    everything = f"SELECT k, typeof([the text]), CAST([the text] AS BLOB), more FROM {table} ORDER BY k"
    sql(
        db,
        "PRAGMA journal_mode = wal",
        f"CREATE TABLE {table} {definition}",
        f"""INSERT INTO {table} VALUES (1, 'é {A}', '{A}'), (2, NULL, 5), (3, CAST('{A}' AS BLOB), NULL),
                                       ('x', CAST(x'e920' AS TEXT) || '{A}', NULL)""",
    )
    before = sql(db, everything)
    project.configure('[[source_tables]]\nfile = "notes.db"\nkey = "K"\ncolumns = ["the text", "more"]')
    project.run("encode", "--write")
    assert sql(db, everything) == [
        (1, "text", "é +W1W+".encode(), "+W1W+"),
        (2, "null", None, 5),
        (3, "blob", b"+W1W+", None),
        ("x", "text", b"\xe9 +W1W+", None),
    ]
    sql(db, f"UPDATE {table} SET more = 'mine' WHERE k = 1")
    assert 'notes.db:my "notes".more, row 1 was edited' in project.run("undo", status=2).stderr
    assert sql(db, everything) == [(*before[0][:3], "mine"), *before[1:]]
    assert sorted(snapshot(project.folder)) == ["notes.db", "weblinks.db", "weblinks.toml"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("encode", "--column", "Txt"), "Did you mean 'Text'?"),
        (("encode", "--column", "Text", "--table", "Note"), "Did you mean 'Notes'?"),
        (("encode", "--column", "Text", "--write"), "not unique"),
        (("decode", "--column", "Text", "-o", "out"), "two rows or files would become Notes/1.html"),
        (("decode", "--column", "Text", "-o", "out", "--page", "{Name}"), "would lie outside out"),
    ],
)
def test_a_table_that_cannot_be_used_is_refused(project, arguments, message):
    register(project, A)
    rows = f"INSERT INTO Notes VALUES (1, '{A}', '../up'), (1, '{A}', 'b')"
    sql(project.folder / "notes.db", "CREATE TABLE Notes (ID, Text, Name)", rows)
    before = snapshot(project.folder)
    assert message in project.run(*arguments, "notes.db", status=2).stderr
    assert snapshot(project.folder) == before | {"weblinks.db": project.db.read_bytes()}


@pytest.mark.parametrize(
    ("keys", "named"), [(["1.00", "12.00"], ["1", "12"]), (["007", "2,0"], ["007", "2"]), (["2.0", "2.1"],) * 2]
)
def test_whole_numbers_exported_with_decimals_name_the_same_pages(project, keys, named):
    register(project, A)
    (project.folder / "n.csv").write_text("ID;Text\n" + "".join(f"{key};+W1W+\n" for key in keys))
    project.run("decode", "n.csv", "--column", "Text", "--page", "N_{ID}.htm", "--output", "site")
    assert sorted(snapshot(project.site)) == [f"N_{each}.htm" for each in named]
    assert project.column("SELECT key FROM source_use ORDER BY id") == named
