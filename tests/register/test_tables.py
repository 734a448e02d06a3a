import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from weblinks.core.errors import UserError
from weblinks.core.tables import read_table


def values(text, *columns):
    return [(row.line, *(cell.value for cell in row.cells)) for row in read_table(text, "t.csv", *columns).rows()]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('ID,URL\n1,"a,b"\n', 2),
        ("id;url\r\n1;a,b", 2),
        ("Id\tUrl\r1\ta,b\r", 2),
        ("sep=|\nID|URL\n1|a,b\n", 3),
        ('"My links, 2026\n\n;\n" ID ";"URL"\n;\n1; "a,b" ;;\n\n', 6),
        ('URL\nID,URL\n1,"a,b"\n', 3),
    ],
)
def test_exports_of_one_table_read_alike(text, line):
    assert values(text, "url") == [(line, "1", "a,b")]


def test_a_table_of_one_column_has_no_delimiter():
    assert values("URL\na,b;c\n", "url") == [(2, "a,b;c")]


def test_memo_cells_may_be_huge_and_span_lines():
    memo = 'a "b"\r\n' * 50_000
    text = 'ID,Note\n1,"' + memo.replace('"', '""') + '"\n2\n3,"Alice" again\n'
    assert values(text, "ID") == [(2, "1", memo), (50_003, "2", ""), (50_004, "3", '"Alice" again')]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('ID,URL\n1,"open\n2,"b"\n', "line 2: a quoted cell is not closed"),
        ("ID,URL\n1,a,b\n", "line 2: 3 cells under 2 headings"),
        ("1,a\n", "no header row that names URL"),
        ("\n", "is empty"),
        ("PK\x03\x04x", "not a text table"),
    ],
)
def test_a_malformed_table_is_refused_with_its_cause(text, message):
    with pytest.raises(UserError, match=message):
        values(text, "URL")


cells = st.text('ab ,;\t"\r\n')


@given(cells, cells, st.sampled_from(",;\t"))
def test_a_rewritten_cell_holds_its_new_value(old, new, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([["ID", "Note", "Other"], [1, old, old]])
    table = read_table(file.getvalue(), "t.csv", "Note")
    cell = next(table.rows()).cells[table.column("note")]
    text = table.text[: cell.start] + table.written(cell, new) + table.text[cell.end :]
    assert cell.value == old
    assert list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))[1] == ["1", new, old]
