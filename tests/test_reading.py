import openpyxl
import pandas as pd
import pytest

import deada

CLEAN = "branch,staff,loans,kind\n007,12,1500.5,Rural\nCafé,8,-20.25,Urban\nC,30,1234567,Rural\n"
EXPECTED = pd.DataFrame(
    {"staff": [12, 8, 30], "loans": [1500.5, -20.25, 1234567], "kind": ["Rural", "Urban", "Rural"]},
    pd.Index(["007", "Café", "C"], name="branch"),
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", id="branch", **options):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode(encoding))
        return deada.read_table(path, id, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n,,,\n"),
        "Branches, 2024\n\n" + CLEAN,
        "Branches,,,\nin thousands,,,\n" + CLEAN,
        "sep=;\n" + GERMAN,
        GERMAN.replace("1500", "1.500").replace("1234567", "1.234.567"),
        GERMAN.replace("1234567", "1\u00a0234\u00a0567"),
        CLEAN.replace("1234567", '"$1,234,567"').replace("-20.25", "(20.25)"),
        CLEAN.replace("12,", "۱۲,").replace("-20", "−20"),
        CLEAN.replace("1234567,Rural", "1234567,RURAL "),
    ],
)
def test_files_as_people_save_them(read, text):
    pd.testing.assert_frame_equal(read(text, id=" Branch"), EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read, encoding):
    pd.testing.assert_frame_equal(read(CLEAN, encoding), EXPECTED)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (CLEAN.split("\n")[0], "no rows under"),
        (CLEAN.replace(",8,", ",n/a,"), r"Row 3 \('Café'\), column 'staff' holds 'n/a'"),
        (CLEAN.replace(",8,", ",,"), r"Row 3 \('Café'\), column 'staff' is empty"),
        (CLEAN.replace(",8,", ",inf,"), "Row 3.*'inf'"),
        (CLEAN.replace(",8,", ","), "Row 3 has 3 cells"),
        (CLEAN.replace("20.25", "20,25"), "Row 3 has 5 cells"),
        (CLEAN.replace("Café", "C"), "Rows 3 and 4 have the same id 'C'"),
        (CLEAN.replace("Café", ""), "Row 3, column 'branch' is empty"),
        (CLEAN.replace("loans", "staff"), "'staff' twice"),
        (CLEAN.replace("branch", "brnach"), "Did you mean 'brnach'"),
        (CLEAN + "Total,50,1236047.25,\n", r"Row 5 \('Total'\) sums up"),
        ("branch,a,b,c\nA,1,2,3\nB,2,3,4\nC,3,4,5\nAll,6,9,12\n", "Row 5.*sums up"),
        ('branch,a\nA,"1,234"\nB,56\n', "Row 2.*could be 1234 or 1.234"),
        ("branch;a\nA;1.234\nB;56\n", "Row 2.*could be 1.234 or 1234"),
        ("branch;a\nA;1,5\nB;2,5\nC;3.5\n", "Row 4.*'3.5'"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(deada.DataError, match=f"table.csv: .*{message}"):
        read(text)


def test_options_settle_what_the_file_leaves_open(read):
    assert list(read("branch;a\nA;1.234\nB;56\n", decimal=",")["a"]) == [1234, 56]
    assert list(read("branch;a;b\nA;1.234;0,5\nB;56;1\n")["a"]) == [1234, 56]
    assert list(read(CLEAN.replace(",8,", ",?,"), columns=["LOANS"])) == ["loans"]


def test_workbooks(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "table.xlsx"
    book.active.append(["Notes", "see the next sheet"])
    sheet = book.create_sheet("2024")
    for row in [["Branches"], [], ["branch", *EXPECTED], *EXPECTED.itertuples()]:
        sheet.append([None, *row])
    book.save(path)
    pd.testing.assert_frame_equal(deada.read_table(path, "branch"), EXPECTED)

    book.copy_worksheet(sheet).title = "2025"
    book.save(path)
    with pytest.raises(deada.DataError, match=r"Several sheets hold tables \(2024, 2025\)"):
        deada.read_table(path, "branch")
    pd.testing.assert_frame_equal(deada.read_table(path, "branch", sheet="2025"), EXPECTED)

    path.write_text(CLEAN)
    with pytest.raises(deada.DataError, match="not a workbook"):
        deada.read_table(path)
