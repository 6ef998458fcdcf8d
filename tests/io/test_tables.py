import csv
import datetime
import zipfile
from io import StringIO

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench import io
from workbench.flow import InputError
from workbench.io.tables import parse_table

NAN = np.nan


def columns(text):
    return {name: column.values.tolist() for name, column in parse_table(text.encode()).items()}


SAME_TABLE = {
    "plain": "name,Ra (µm)\na,0.5\nb,1200\nc,-2.25\n",
    "semicolons": "name;Ra [µm]\r\na;0,5\r\nb;1.200\r\nc;-2,25",
    "tabs": "name\tRa / µm\ra\t0,5\rb\t1 200\rc\t−2,25\r",
    "spaces": "# name   Ra (µm)\n a   0.5\n b  1200\n c -2.25\n",
    "quoted": '"name","Ra (µm)"\n"a", "0.5"\n"b","1,200"\n"c","-2.25"\n',
    "declared": "sep=|\nname|Ra (µm)\na|0.5\nb|1200\nc|-2.25\n",
    "title": "Roughness, day 2\n\nname;Ra (µm)\na;0,5\nb;1200\nc;-2,25\n",
    "padded": ",Roughness,,\n,,,\n,name,Ra (µm),\n,a,0.5,\n,,,\n,b,1200,\n,c,-2.25,\n,,,\n",
    "preamble": "Operator,Kim\nSpeed,5\n\nname,Ra (µm)\na,0.5\nb,1200\nc,-2.25\n",
    "units row": "name,Ra\n,µm\na,0.5\nb,1200\nc,-2.25\n",
    "bracketed units row": "name,Ra\n[-],[µm]\na,0.5\nb,1200\nc,-2.25\n",
    "groups": "name,Roughness\n,Ra (µm)\na,0.5\nb,1200\nc,-2.25\n",
    "units in cells": "name,Ra\na,0.5 µm\nb,1200 µm\nc,-2.25µm\n",
    "footer": "name,Ra (µm)\na,0.5\nb,1200\nc,-2.25\nTotal,1198.25\n\nExported on 3 May\n",
    "joined": "name,Ra (µm)\na,0.5\n# second day\nname,Ra (µm)\nb,1200\nc,-2.25\n",
    "full width": "name,Ra（µm）\nａ,０．５\nb,1200\nc,-2.25\n",
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_one_table_as_people_save_it(text):
    assert columns(text) == {"name": ["a", "b", "c"], "Ra": [0.5, 1200, -2.25]}
    assert parse_table(text.encode()).Ra.units == "µm"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    text = "Höhe (µm);T (°C)\n1,5;20\n"
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert io.read_text(tmp_path / "a.csv") == text
    assert io.read_table(tmp_path / "a.csv")["Höhe"].units == "µm"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,2.5\n3,4.5\n", {"column_1": [1, 3], "column_2": [2.5, 4.5]}),
        ("0,1 2,5\n0,2 3,5\n", {"column_1": [0.1, 0.2], "column_2": [2.5, 3.5]}),
        ("a.png,fine\nb.png,rough\n", {"column_1": ["a.png", "b.png"], "column_2": ["fine", "rough"]}),
        ("Labels\nfile,label\na,None\nb,NA\nc,x\n", {"file": ["a", "b", "c"], "label": ["None", "NA", "x"]}),
        ("Study, May\nfile,kind\na.png,x\nb.png,y\n", {"file": ["a.png", "b.png"], "kind": ["x", "y"]}),
        ("# x: 5\n# y: 3\n1 2\n4 5\n", {"column_1": [1, 4], "column_2": [2, 5]}),
        ("#,z\n1,5\n2,6\n", {"#": [1, 2], "z": [5, 6]}),
        ("z\n1,5\n2\n3,25\n", {"z": [1.5, 2, 3.25]}),
        ("z\n1.5\n\n2\n", {"z": [1.5, 2]}),
        ("file\nmy a.png\nmy b.png\n", {"file": ["my a.png", "my b.png"]}),
        (",z\n0,1.5\n1,2.5\n", {"column_1": [0, 1], "z": [1.5, 2.5]}),
        ("id,n\n007,7\n120,8\n", {"id": ["007", "120"], "n": [7, 8]}),
        ("id,n\n1,7\n2,8\n3,9\n3a,9\n", {"id": ["1", "2", "3", "3a"], "n": [7, 8, 9, 9]}),
        ("t,z\n1700000000000000001,1\n", {"t": [1700000000000000001], "z": [1]}),
        ("a,z\nx,\ny,n/a\nw,#DIV/0!\nv,1.5\n", {"a": list("xywv"), "z": [NAN, NAN, NAN, 1.5]}),
        ("z,z,row\n1,2,3\n", {"z": [1], "z_2": [2], "row_2": [3]}),
        ("Ra (left),Ra (right),q[0]\n1,2,3\n", {"Ra (left)": [1], "Ra (right)": [2], "q[0]": [3]}),
        ("Old,,New,\nRa,Rq,Ra,Rz\n1,2,3,4\n", {"Old Ra": [1], "Rq": [2], "New Ra": [3], "Rz": [4]}),
        ('ok,note\nTRUE,"two\nlines"\nfalse,x\n', {"ok": [True, False], "note": ["two\nlines", "x"]}),
        ("a;z\nx;1,234\ny;2,345\n", {"a": ["x", "y"], "z": [1.234, 2.345]}),
        ("x y\n1 2\nNaN 3\n", {"x": [1, NAN], "y": [2, 3]}),
        ("a,kind\n1,cafe\u0301\n2,café\n", {"a": [1, 2], "kind": ["café", "café"]}),
    ],
)
def test_columns(text, expected):
    np.testing.assert_equal(columns(text), expected)


@pytest.mark.parametrize(
    "dates", ["2024-03-04 2024-03-25", "04.03.2024 25.03.2024", "4/3/2024 25/3/2024", "3/4/24 3/25/24"]
)
def test_dates(dates):
    found = columns("day,n\n" + "".join(f"{date},1\n" for date in dates.split()))
    assert found["day"] == [datetime.datetime(2024, 3, 4), datetime.datetime(2024, 3, 25)]


LONG = "id,z\n" + "".join(f"{row},{row}.5\n" for row in range(1, 1500))


def test_what_comes_after_the_first_lines_still_counts():
    found = columns(LONG + "007,n/a\n")
    assert found["id"][-2:] == ["1499", "007"]
    np.testing.assert_equal(found["z"][-2:], [1499.5, NAN])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('a,z\nx,5\ny,"1,234"\n', "line 3, column 2: '1,234' could mean two things; write 1234 or 1.2340"),
        ("a;z\nx;800\ny;1.200\n", "line 3, column 2: '1.200' could mean two things"),
        ("day,z\n01/02/2024,1\n", "line 2, column 1: '01/02/2024' could be day or month first"),
        ("t,z\nabout 0,1\n0.1,2\n0.2,3\n0.3,4\n", "line 2, column 1: 'about 0' is not a number"),
        ("file,z\na.png,bad\nb.png,1.5\nc.png,2\n", "line 2, column 2: 'bad' is not a number"),
        ("a,z\nx.png,1.5\n\ny.png,bad\nw.png,2\nv.png,3\n", "line 4, column 2: 'bad' is not a number"),
        ("a,z\nx,1\ny,1,5\nw,2\n", "line 3, column 3: '5' is beyond the last heading"),
        (LONG + "1,oops\n", "line 1501, column 2: 'oops' is not a number"),
        (LONG + "1,2,3,4\n", "line 1501 has 4 values"),
        ('a,z\nx,1\n"y,2\nw,3\n', "quote"),
        ("a,z\n", "no rows"),
        ("\n \n", "no table"),
        ("\0\1\2\3" * 9, "not text"),
        ("PK\3\4", "damaged"),
    ],
    ids=lambda text: repr(text[-24:]),
)
def test_a_doubtful_table_gets_a_message(tmp_path, text, message):
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(InputError, match=rf"bad\.csv: .*{message}"):
        io.read_table(tmp_path / "bad.csv")


@given(
    st.lists(st.tuples(st.floats(allow_nan=False), st.integers(-(10**12), 10**12)), min_size=1, max_size=8),
    st.sampled_from([",.", ";.", ";,", "\t.", " ."]),
    st.sampled_from(["", "Results\n", "Results of the day\n\n"]),
)
def test_numbers_come_back_exactly(rows, marks, title):
    separator, decimal = marks
    text = StringIO()
    cells = [(repr(number).replace(".", decimal), count) for number, count in rows]
    csv.writer(text, delimiter=separator).writerows([("z", "count"), *cells])
    assert columns(title + text.getvalue()) == {"z": [z for z, _ in rows], "count": [n for _, n in rows]}


@given(st.text('ab1.,;"\n\t #(-', max_size=30))
def test_any_text_gives_a_table_or_a_message(text):
    try:
        assert list(parse_table(text.encode()).dims) == ["row"]
    except InputError as error:
        assert str(error)


def test_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["See the next sheet"])
    sheet = book.create_sheet("Results")
    day = datetime.datetime(2024, 3, 4, 5, 6)
    for row in [["Trial"], [], ["id", "Ra (µm)", "Rz", "day"], ["007", 1.234, "1,5", day], [8, 2, 3, day]]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    table = io.read_table(tmp_path / "a.xlsx")
    found = {name: column.values.tolist() for name, column in table.items()}
    assert found == {"id": ["007", "8"], "Ra": [1.234, 2], "Rz": [1.5, 3], "day": [day, day]}
    assert table.attrs == {"notes": "Trial", "sheet": "Results"}
    assert io.sheet_names(tmp_path / "a.xlsx") == ["Sheet", "Results"]
    with pytest.raises(InputError, match=r"a\.xlsx: it has no sheet 'Data'; its sheets are: Sheet, Results"):
        io.read_table(tmp_path / "a.xlsx", sheet="Data")


def test_merged_and_stray_cells(tmp_path):
    book = openpyxl.Workbook()
    for row in [["specimen", "Ra"], [None, "µm"], ["A", 0.5], [None, 0.6], ["B", 0.7]]:
        book.active.append(row)
    book.active.merge_cells("A1:A2")
    book.active.merge_cells("A3:A4")
    book.save(tmp_path / "a.xlsx")
    table = io.read_table(tmp_path / "a.xlsx")
    assert (list(table.specimen), table.Ra.units) == (["A", "A", "B"], "µm")
    book.active["XFD9000"] = "stray"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="reaches to cell XFD9000"):
        io.read_table(tmp_path / "a.xlsx")


def test_open_document(tmp_path):
    title = '<table:table-cell office:value-type="string"><text:p>Ra</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="float" office:value="0.5"/>'
    rows = "".join(f"<table:table-row>{cell}</table:table-row>" for cell in (title, number))
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="Data">{rows}</table:table>')
    assert list(io.read_table(tmp_path / "a.ods").Ra) == [0.5]


def test_instrument_files(reference_data):
    path = reference_data / "topography-contactengineering" / "dektak-1.csv"
    table = io.read_table(path)
    lines = path.read_text("latin-1").partition("Raw Micrometer,")[2].split()
    np.testing.assert_array_equal(table.to_dataarray().T, np.loadtxt(lines, delimiter=",", usecols=(0, 1)))
    assert "Radius: 2.5 µm" in table.notes
    path = reference_data / "imu-xio" / "sensor_data.csv"
    table = io.read_table(path)
    np.testing.assert_array_equal(table.to_dataarray().T, np.loadtxt(path, delimiter=",", skiprows=1))
    assert table["Gyroscope X"].units == "deg/s"


def test_numbers_can_head_columns_beside_a_column_of_names(tmp_path):
    (tmp_path / "spectra.csv").write_text("Sample ID,400,410\na,0.5,0.6\nb,0.7,0.8\nc,0.1,0.2\n")
    table = io.read_table(tmp_path / "spectra.csv")
    assert list(table.data_vars) == ["Sample ID", "400", "410"]
    assert table["400"].values.tolist() == [0.5, 0.7, 0.1]


def test_a_class_typed_in_two_ways_is_one_class_but_symbols_keep_their_case(tmp_path):
    (tmp_path / "parts.csv").write_text("metal,letter,x\nBrass,a,1\nbrass ,A,2\nbrass,a,3\nSTEEL,A,4\n")
    table = io.read_table(tmp_path / "parts.csv")
    assert table["metal"].values.tolist() == ["brass", "brass", "brass", "STEEL"]
    assert table["letter"].values.tolist() == ["a", "A", "a", "A"]


def test_negatives_as_a_ledger_writes_them(tmp_path):
    (tmp_path / "ledger.csv").write_text("a;b;note\n(0,25);1,5-;(1)\n0,5;2,5-;(2)\n(1,75);3,5;(3)\n")
    table = io.read_table(tmp_path / "ledger.csv")
    assert table["a"].values.tolist() == [-0.25, 0.5, -1.75]
    assert table["b"].values.tolist() == [-1.5, -2.5, 3.5]
    assert table["note"].values.tolist() == ["(1)", "(2)", "(3)"]
