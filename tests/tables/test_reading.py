"""Each case is a small file with one kind of fault, and the values that it must give."""

import datetime
import gzip
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from unitmech.errors import InputError
from unitmech.tables import options, reading
from unitmech.tables.encoding import Encoder
from unitmech.tables.options import Reading
from unitmech.tables.reading import read_table

EXPECTED = pd.DataFrame(
    {
        "town": ["São Paulo", "Oslo", "Oslo", "Lima", "Lima", "Oslo"],
        "area": [1.5, -20.25, np.nan, 4, 5, 6],
        "price": [1200.5, 950, 2400, 1100, 700, 1300],
    }
)
PLAIN = (
    "town,area,price\nSão Paulo,1.5,1200.5\nOslo,-20.25,950\nOslo,,2400\n"
    "Lima,4,1100\nLima,5,700\nOslo,6,1300\n"
)
EUROPEAN = PLAIN.replace(",", ";").replace(".", ",")
SPACED = PLAIN.replace("São Paulo", '"São Paulo"').replace(",,", ",NA,").replace(",", "   ")

SPELLINGS = {
    "plain": PLAIN,
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "padded cells": PLAIN.replace(",", " , "),
    "padded quotes": PLAIN.replace("Lima,", '"Lima" ,'),
    "whitespace": SPACED.replace("\n", " \n "),
    "windows line ends": PLAIN.replace("\n", "\r\n"),
    "old mac line ends": PLAIN.replace("\n", "\r"),
    "byte-order mark": PLAIN.encode("utf-8-sig"),
    "windows-1252": PLAIN.encode("cp1252"),
    "utf-16": PLAIN.replace(",", "\t").encode("utf-16"),
    "decomposed accent": PLAIN.replace("ã", "a\u0303"),
    "nul padding": PLAIN.replace("Lima", "Lima\0"),
    "gzip": gzip.compress(PLAIN.encode(), mtime=0),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "thousands points": EUROPEAN.replace("1200", "1.200").replace("2400", "2.400"),
    "thousands spaces": EUROPEAN.replace("1200", "1\u00a0200"),
    "thousands commas": PLAIN.replace("1200.5", '"1,200.5"'),
    "currency": PLAIN.replace(",950", ",$950").replace(",700", ",$700"),
    "negative in brackets": PLAIN.replace("-20.25", "(20.25)"),
    "typographic minus": PLAIN.replace("-", "\u2212"),
    "a word processor's dash": PLAIN.replace("-", "\u2013"),
    "exponent": PLAIN.replace("2400", "2.4E+03"),
    "question mark": PLAIN.replace(",,", ",?,"),
    "spreadsheet error": PLAIN.replace(",,", ",#DIV/0!,"),
    "windows line ends inside quotes": PLAIN.replace("São Paulo", '"São\r\nPaulo"'),
    "space before a quote": PLAIN.replace(",950", ', "950"'),
    "plus sign": PLAIN.replace(",950", ",+950"),
    "apostrophe before a number": PLAIN.replace(",950", ",'950"),
    "title": "Sales, by town\n\n" + PLAIN,
    "padded title": "Sales,,\n,,\n" + PLAIN,
    "export details": "Exported,2024-01-31\nRows,6\n" + PLAIN,
    "separator line": "sep=;\n" + EUROPEAN,
    "comments": "# made by a script\n" + PLAIN.replace("Lima,4", "# checked\nLima,4"),
    "header as a comment": "# " + SPACED,
    "group row": ",Measures,\n" + PLAIN,
    "units row": PLAIN.replace("price\n", "price\n,m2,EUR\n"),
    "repeated header": PLAIN.replace("Lima,4", "town,area,price\nLima,4"),
    "empty rows": PLAIN.replace("Lima,4", "\n,,\nLima,4") + ",,\n\n",
    "empty columns": "".join(f",{line},,\n" for line in PLAIN.splitlines()),
    "subtotal": PLAIN.replace("Lima,4", "Subtotal,-18.75,4550.5\nLima,4"),
    "labelled total": PLAIN + "Total,-3.75,7650.5\n",
    "rounded mean below a total": PLAIN + "Total,-3.75,7650.5\nAverage,-0.8,1275\n",
    "total and footnote": PLAIN + "Total,,7650.5\nSource: a survey, 2020 edition\n",
    "comment with a number": PLAIN.replace("Lima,4", "# checked, 3\nLima,4"),
    "unlabelled total": PLAIN + ",,7650.5\n",
    "footnote": PLAIN + "\nSource: a survey\n",
}


@pytest.fixture
def read(tmp_path):
    def read(content, **settings):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, Reading(**settings))

    return read


def assert_expected(table):
    pd.testing.assert_frame_equal(table.frame.reset_index(drop=True), EXPECTED, check_dtype=False)


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_same_table(name, read):
    assert_expected(read(SPELLINGS[name]))


@pytest.mark.parametrize("suffix", ["parquet", "dta", "xlsx"])
def test_every_format_gives_the_same_table(suffix, tmp_path):
    path = tmp_path / f"table.{suffix}"
    {
        "parquet": lambda: EXPECTED.astype({"town": "category"}).to_parquet(path),
        "dta": lambda: EXPECTED.to_stata(path, write_index=False),
        "xlsx": lambda: EXPECTED.to_excel(path, index=False, startrow=2, startcol=1),
    }[suffix]()
    assert_expected(read_table(path))
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match="not a readable"):
        read_table(path)


def test_a_workbook_with_notes_a_title_and_merged_cells(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["read me"])
    sheet = book.create_sheet("data")
    for row in [["Sales"], list(EXPECTED), *EXPECTED.replace(np.nan, None).values.tolist()]:
        sheet.append(row)
    sheet.merge_cells("A1:C1")
    sheet.merge_cells("A4:A5")
    book.save(tmp_path / "book.xlsx")
    table = read_table(tmp_path / "book.xlsx")
    assert_expected(table)
    assert "sheet 'data', the largest of 2" in table.notes[0]
    assert table.frame.index[0] == 3
    with pytest.raises(InputError, match="Did you mean 'data'"):
        read_table(tmp_path / "book.xlsx", Reading(sheet="dat"))


@pytest.mark.parametrize(
    ("content", "columns", "first"),
    [
        ("1,5;2\n3,25;4\n7;1\n", ["column 1", "column 2"], [1.5, 2]),
        (
            '1.0  8  3.5\t"a b"\n2.0  4  1.5\t"c"\n',
            [f"column {n}" for n in "1234"],
            [1, 8, 3.5, "a b"],
        ),
        ('"x" "y"\n"1" 2.5 3\n"2" 4.5 5\n', ["column 1", "x", "y"], [1, 2.5, 3]),
        ("x,y\n1,2,\n3,4,\n", ["x", "y"], [1, 2]),
        ("0,1,2\n5,3,1\n4,4,2\n", ["0", "1", "2"], [5, 3, 1]),
        ("400,410,420,y\n5,3,1,2\n4,4,2,1\n3,1,1,1\n", ["400", "410", "420", "y"], [5, 3, 1, 2]),
        (",y\n0,5\n1,7\n2,6\n", ["column 1", "y"], [0, 5]),
        ("x,x\n1,2\n3,4\n", ["x (1)", "x (2)"], [1, 2]),
        ("a,b,c\n5%,2 kg,TRUE\n10%,3 kg,false\n", ["a", "b", "c"], [0.05, 2, 1]),
        ("t,y\n08:30,1\n9:15,2\n", ["t", "y"], [8.5, 1]),
        ('a,y\n"two\nlines",1\nb,2\nc,3\n', ["a", "y"], ["two lines", 1]),
        ("x,y,z\n1,2,3\n4,5\n6,7,8\n", ["x", "y", "z"], [1, 2, 3]),
        ("x;y\n1,250;0,5\n3,500;2\n", ["x", "y"], [1.25, 0.5]),
        ("x;y\n1,250;0.5\n3,500;2\n", ["x", "y"], [1250, 0.5]),
    ],
)
def test_headers_and_cells(content, columns, first, read):
    frame = read(content).frame
    assert list(frame) == columns
    assert list(frame.iloc[0]) == first


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y"]
)
def test_dates(form, read):
    days = [datetime.datetime(2024, 2, 1), datetime.datetime(1965, 12, 25)]
    content = "day;y\n" + "".join(f"{day.strftime(form)};1\n" for day in days)
    assert list(read(content).frame["day"]) == days


def test_data_that_resembles_a_fault_is_kept(read):
    rows = [f"#{n},{'poor' if n < 3 else 'average'},{n * 90},{n % 3 + 1}" for n in range(2, 22)]
    frame = read(
        "\n".join(["tag,grade,y,rooms", *rows, "#0,average,5,4+", "#1,average,999,4+"])
    ).frame
    assert len(frame) == 22
    assert frame["y"].iloc[-1] == 999
    assert set(frame["rooms"]) == {"1", "2", "3", "4+"}


def test_a_last_row_called_average_is_never_lost(read):
    graded = "grade,town,y\nPoor,Oslo,1\nGood,Lima,9\nGood,Oslo,8\nAverage,Lima,4\n"
    assert list(read(graded).frame["y"]) == [1, 9, 8, 4]
    with pytest.raises(InputError, match=r"line 8 is labelled 'Average'.*move it up"):
        read(PLAIN + "Average,3,1000\n")
    assert len(read(PLAIN.replace("Lima,4", "Average,3,1000\nLima,4")).frame) == 7


def test_a_label_among_numbers_marks_a_summary(read):
    assert list(read("year,y\n2020,4\n2021,5\n2022,4\n2023,7\nTotal,99\n").frame["y"]) == [
        4,
        5,
        4,
        7,
    ]


@pytest.mark.parametrize("line", [1, 5, 10])
@pytest.mark.parametrize(
    "row",
    ["#77,drug,yes,,", "#77,drug,yes", "#77,other,maybe,,", "A7,drug,,refused,", "#77,drug,no,4"],
)
def test_a_row_with_few_numbers_or_a_hash_is_data(row, line, read):
    whole = row.count(",") == 4
    lines = ["id,arm,cured,age,weight"]
    lines += [
        f"#{n},{'drug' if n % 2 else 'none'},{'yes' if n % 3 else 'no'},{n},7" for n in range(9)
    ]
    lines.insert(line, row)
    if not whole and line == 10:
        with pytest.raises(InputError, match=r"line 11 has \d cells"):
            read("\n".join(lines))
    else:
        assert len(read("\n".join(lines), missing=("refused",)).frame) == 10


def test_an_option_settles_each_ambiguity(read):
    dates, marks = "d,y\n01/02/2024,1\n03/04/2024,2\n", "x;y\n1.250;1\n950;2\n"
    with pytest.raises(InputError, match=r"'01/02/2024'.*--dates"):
        read(dates)
    with pytest.raises(InputError, match=r"'1\.250'.*--decimal"):
        read(marks)
    assert read(dates, dates="mdy").frame["d"].iloc[0] == datetime.datetime(2024, 1, 2)
    assert read(marks, decimal=",").frame["x"].iloc[0] == 1250
    assert_expected(read(PLAIN.replace(",,", ",refused,"), missing=("refused",)))
    assert list(read(dates, drop=("D",)).frame) == ["y"]


def test_the_notes_say_what_was_left_out(read):
    notes = " ".join(read("Sales\n" + PLAIN.replace(",,", ",n/a,") + "Source: a survey\n").notes)
    assert "Read 6 rows and 3 columns from comma-separated text" in notes
    assert "line 1, 9" in notes
    assert "Took 'n/a' in 'area' as missing" in notes


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("x,y\n", "no rows of data"),
        (bytes(range(256)) * 9, "not text"),
        (gzip.compress(PLAIN.encode(), mtime=0)[:30], "damaged"),
        (PLAIN.replace("950", "95O"), "'price'.*line 3 has '95O'"),
        (PLAIN.replace("950", "9k"), "'price'.*line 3 has '9k'"),
        (PLAIN.replace("-20.25", "-20,25"), "line 3 has 4 cells"),
        ("x,y\n" + "".join(f"{n},1\n<0.5,2\n" for n in range(12)), "line 3 has '<0.5'"),
        ("x,y\n" + "1,5\n2,6\n" * 20 + "l,7\n1,8\n", "line 42 has 'l'"),
        (PLAIN + "Lima,7", "line 8 has 2 cells"),
        (SPACED.replace("   NA", ""), "line 4 has 2 cells"),
        (PLAIN.replace("Lima,4", '"Lima,4'), "line 5 has an unpaired quote"),
        (EUROPEAN.replace(";4;", ";4.5;"), "'area'.*line 5 has '4.5'"),
        ("d,y\n25/01/2024,1\n26/01/2024,1\n01/27/2024,2\n", "line 4 has '01/27/2024'"),
        ("d,y\n2024-03-01,1\n2024-12-01,1\n13/01/2024,2\n", "day and month may be swapped"),
        ("t,y\n08:30,1\n1:02:10,2\n", "two forms, '08:30' and '1:02:10'"),
        ("t,y\n" + "8:30,1\n9:30,2\n" * 5 + "8:70,3\n", "line 12 has '8:70'"),
        ("y,note\n1,a\n" + "2,b\n" * 200 + '3,"c\n4,d\n5,e\n', "line 203 has an unpaired quote"),
        ("5,about 2,1,3\n" + "".join(f"7,{n},2,1\n" for n in range(20)), "line 1 has 'about 2'"),
    ],
)
def test_a_fault_is_refused_in_one_line_that_names_it(content, message, read):
    with pytest.raises(InputError, match=message) as caught:
        read(content)
    assert "\n" not in str(caught.value)


def test_limits(read, monkeypatch):
    monkeypatch.setattr(options, "MAX_ROWS", 5)
    with pytest.raises(InputError, match="6 rows by 3 columns is over the limit"):
        read(PLAIN)
    monkeypatch.setattr(reading, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match=r"over the limit of .* MB"):
        read(gzip.compress(b"1,2\n" * 1000))


@pytest.mark.parametrize("seed", range(12))
def test_what_pandas_writes_comes_back(seed, read):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        rng.normal(size=(450, 3)) * 10.0 ** rng.integers(-6, 9, 3), columns=[*"abc"]
    )
    frame["words"] = rng.choice(["a, b", 'say "x"', "it's; so", "plain"], len(frame))
    frame = frame.mask(rng.random(frame.shape) < 0.05)
    separator, mark = ",;\t|"[seed % 4], ".,"[seed // 4 % 2]
    table = read(frame.to_csv(sep=separator, decimal=mark, index=False))
    assert table.frame.reset_index(drop=True).equals(frame.astype({"words": object}))


@pytest.mark.parametrize("seed", range(3))
def test_a_damaged_file_is_read_or_refused_and_never_crashes(seed, read):
    rng = np.random.default_rng(seed)
    texts = [text for text in SPELLINGS.values() if isinstance(text, str)]
    pieces = [*"\n\t,;\"'#-.%$( e", "", "1e999", "31/02/2024", "2024-13-45", "9:99", "Total"]
    for _ in range(60):
        text = texts[rng.integers(len(texts))]
        for _ in range(rng.integers(1, 6)):
            place = rng.integers(len(text) + 1)
            text = text[:place] + rng.choice(pieces) + text[place + rng.choice([0, 1, 9, 99]) :]
        try:
            frame = read(text).frame
        except InputError:
            continue
        assert frame.columns.is_unique
        assert np.isfinite(Encoder.fit(frame).transform(frame)).all()


def test_an_opendocument_sheet(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    lines = ("".join(map(cell.format, line.split(","))) for line in PLAIN.splitlines())
    rows = "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f'<table:table table:name="s">{rows}</table:table>')
    assert_expected(read_table(tmp_path / "t.ods"))


def test_a_numbered_name_does_not_collide_with_another_column(tmp_path):
    (tmp_path / "t.csv").write_text("a,a,a (1)\n1,2,3\n4,5,6\n")
    frame = read_table(tmp_path / "t.csv").frame
    assert frame.columns.is_unique
    assert frame.to_numpy().tolist() == [[1, 2, 3], [4, 5, 6]]


def test_dropping_every_column_is_refused(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,2\n4,5\n")
    with pytest.raises(InputError, match="every column is dropped"):
        read_table(tmp_path / "t.csv", Reading(drop=("a", "b")))


def column(values, **others):
    return pd.DataFrame({"v": values, "n": range(len(values)), **others}).to_csv(index=False)


@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        ("utf-8", ["蓖挫矾烽蓖挫矾", "Rome"]),
        ("cp1252", ["Zürich", "Genève", "Tromsø"]),
        ("cp1250", ["Łódź", "Kraków", "Gdańsk"]),
        ("cp1251", ["Москва", "Казань", "Пермь"]),
        ("gbk", ["北京", "上海", "广州"]),
    ],
)
def test_the_encoding_is_detected_and_named(encoding, towns, read):
    table = read(column(towns * 10).encode(encoding))
    assert list(table.frame["v"]) == towns * 10
    assert ("--encoding" in table.notes[0]) == (encoding != "utf-8")


def test_an_encoding_can_be_named(read):
    content = column(["Rīga", "Liepāja"] * 5).encode("cp1257")
    assert read(content, encoding="cp1257").frame["v"].iloc[0] == "Rīga"
    for wrong in ("utf-8", "baltic", "hex"):
        with pytest.raises(InputError, match="--encoding"):
            read(content, encoding=wrong)


def test_the_first_accent_may_come_late(read):
    assert read(column(["plain words"] * 20_000 + ["Genève"])).frame["v"].iloc[-1] == "Genève"


@pytest.mark.parametrize(
    "values",
    [
        [120, 154, 180, 999, 999],
        [18, 45, 99, 99],
        [-40.5, 3, 25, -99, -99],
        [0, 0, 999, 999],
        [-1, -1, 0, 1],
        [0, 1, 2, 9, 9],
        [18, 45, 30, -999],
        ["NA", "EU", "AS", "NA"],
        ["+", "-", "+", "-"],
        ["None", "mild", "?", "null"],
        ["123456789012345678", "123456789012345679"],
    ],
    ids=str,
)
def test_a_plausible_value_stays(values, read):
    assert list(read(column(values)).frame["v"]) == values


@pytest.mark.parametrize(
    ("values", "code", "reason"),
    [
        ([18, 45, 70], -999, "never negative"),
        ([18, 45, 70], -9, "never negative"),
        (list(range(18, 40)), -1, "never negative"),
        ([18, 45, 70], 999, "over ten times"),
        ([-5.5, 3, 20], -999.9, "over ten times"),
        ([0, 1] * 24, 9, "0 and 1"),
    ],
)
def test_a_repeated_code_stops_the_reading_until_it_is_declared(values, code, reason, read):
    content = column([*values, code, code], other=code)
    for unrelated in (None, ("NA",)):
        with pytest.raises(InputError, match=f"{reason}.*--missing v={code}.*--keep v"):
            read(content, missing=unrelated)
    assert list(read(content, keep=("V",)).frame["v"]) == [*values, code, code]
    declared = read(content, missing=(f"v={code}",)).frame
    assert list(declared["v"].dropna()) == values
    assert set(declared["other"]) == {code}
    assert read(content, missing=(str(code),)).empty == ("other",)


def test_text_is_missing_only_where_it_is_declared(read):
    content = column(["NA", "EU", ""], other=["a", "NA", "b"])
    assert "--missing v=NA" in " ".join(read(content).notes)
    assert read(content, missing=("v=NA",)).frame.isna().sum().tolist() == [2, 0, 0]
    assert read(content, missing=("NA",)).frame.isna().sum().tolist() == [2, 0, 1]


def test_a_column_with_no_values_is_named_as_such(read):
    for gap in ("", "NA"):
        with pytest.raises(InputError, match="every value of column 'v' is missing"):
            read(column([gap] * 9)).find("V")


@pytest.mark.parametrize(
    ("cells", "hours"),
    [
        (["59:30", "1:02:10", "05:00"], [59.5 / 60, 1 + 13 / 360, 5 / 60]),
        (["18.00.00", "00.30.00", "10.11.12"], [18, 0.5, 10 + 11 / 60 + 12 / 3600]),
        (["12:15 AM", "6:30 pm", "12:00:36 PM"], [0.25, 18.5, 12.01]),
        (["102:30:00", "-0:45:00"], [102.5, -0.75]),
    ],
)
def test_times_share_one_unit(cells, hours, read):
    assert list(read(column(cells)).frame["v"]) == pytest.approx(hours)


@pytest.mark.parametrize(
    "form",
    ["%d.%m.%Y %H.%M.%S", "%m/%d/%Y %I:%M:%S %p", "%d/%m/%y, %H:%M", "%d %b %Y %H:%M", "%FT%TZ"],
)
def test_dates_with_times(form, read):
    moments = [datetime.datetime(2024, 2, 1, 18, 30), datetime.datetime(1999, 12, 25, 0, 5)]
    assert list(read(column([when.strftime(form) for when in moments])).frame["v"]) == moments


def test_a_time_with_no_zone_does_not_take_its_neighbours(read):
    cells = ["2024-03-01T10:00:00+05:00", "2024-03-02 10:00", "2024-03-03"]
    expected = ["2024-03-01 05:00", "2024-03-02 10:00", "2024-03-03 00:00"]
    assert list(read(column(cells)).frame["v"]) == list(pd.to_datetime(expected))


def test_a_workbooks_text_takes_the_decimal_mark_and_its_numbers_do_not(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["area", "price", "stored", "mixed", "took"])
    book.active.append(["151,31", "34.715", 34.715, 1.125, datetime.timedelta(hours=30.5)])
    book.active.append(["17,5", "61.981", 61.981, "2.500", datetime.time(8, 15)])
    book.save(tmp_path / "book.xlsx")
    expected = [[151.31, 34715, 34.715, 1.125, 30.5], [17.5, 61981, 61.981, 2500, 8.25]]
    for given in (Reading(), Reading(decimal=",")):
        assert read_table(tmp_path / "book.xlsx", given).frame.values.tolist() == expected


def test_the_index_is_the_line_on_which_a_row_starts(read):
    content = 'Title\n\na,y\n"two\nlines",1\n\n# a comment\nb,2\nc,3\nb,4\n'
    assert list(read(content).frame.index) == [4, 8, 9, 10]
