import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import squareform

from rsa_utils.data.readers import read_array, read_rdms, read_table
from rsa_utils.errors import InputError

RDM = squareform([0.5, 1.25, 2, 0.75, 1500.5, -0.125])
LABELS = ("a", "b", "c", "d")
CLEAN = ",a,b,c,d\na,0,0.5,1.25,2\nb,0.5,0,0.75,1500.5\nc,1.25,0.75,0,-0.125\nd,2,1500.5,-0.125,0\n"
BARE = "0,0.5,1.25,2\n0.5,0,0.75,1500.5\n1.25,0.75,0,-0.125\n2,1500.5,-0.125,0\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")

LABELLED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": EUROPEAN,
    "thousands": EUROPEAN.replace("1500", "1.500"),
    "quoted thousands": CLEAN.replace("1500.5", '"1,500.5"'),
    "minus sign": CLEAN.replace("-", "−"),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "separator line": "sep=;\n" + EUROPEAN,
    "title": "Human IT, subject 1\n\n" + CLEAN,
    "padded title and note": "Human IT,,,,\n,,,,\n" + CLEAN + ",,,,\nSource: scan 2,,,,\n",
    "blank rows and columns": "".join(f",{line},\n\n" for line in CLEAN.splitlines()),
    "named corner": "stimulus" + CLEAN,
    "no corner": CLEAN[1:],
    "header only": "a,b,c,d\n" + BARE,
    "row labels only": CLEAN.split("\n", 1)[1],
    "rows in another order": "\n".join(CLEAN.splitlines()[i] for i in (0, 3, 1, 4, 2)),
    "lower triangle": ",a,b,c,d\na,0\nb,0.5,0\nc,1.25,0.75,0\nd,2,1500.5,-0.125,0",
    "lower triangle, row labels": "a,0\nb,0.5,0\nc,1.25,0.75,0\nd,2,1500.5,-0.125,0",
    "upper triangle": ",a,b,c,d\na,-,0.5,1.25,2\nb,,-,0.75,1500.5\nc,,,-,-0.125\nd,,,,-",
    "trimmed lower triangle": ",a,b,c\nb,0.5\nc,1.25,0.75\nd,2,1500.5,-0.125",
    "trimmed upper triangle": ",b,c,d\na,0.5,1.25,2\nb,,0.75,1500.5\nc,,,-0.125",
    "a row per pair": "x,y,d\na,b,0.5\na,c,1.25\na,d,2\nb,c,0.75\nb,d,1500.5\nc,d,-0.125",
}
UNLABELLED = {
    "bare": BARE,
    "title": "Human IT\n" + BARE,
    "blank diagonal": ",0.5,1.25,2\n0.5,,0.75,1500.5\n1.25,0.75,,-0.125\n2,1500.5,-0.125,",
    "lower triangle": "0\n0.5,0\n1.25,0.75,0\n2,1500.5,-0.125,0",
    "lower triangle, no diagonal": "0.5\n1.25,0.75\n2,1500.5,-0.125",
    "upper triangle, no diagonal": ",0.5,1.25,2\n,,0.75,1500.5\n,,,-0.125\n,,,",
    "one row of pairs": "0.5,1.25,2,0.75,1500.5,-0.125",
    "one column of pairs": "distance\n0.5\n1.25\n2\n0.75\n1500.5\n-0.125",
}


@pytest.fixture
def saved(tmp_path):
    def save(text, name="table.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("text", "labels"),
    [pytest.param(text, LABELS, id=name) for name, text in LABELLED.items()]
    + [pytest.param(text, None, id=f"unlabelled {name}") for name, text in UNLABELLED.items()],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(saved, text, labels):
    rdms = read_rdms(saved(text))
    np.testing.assert_array_equal(rdms.matrices, [RDM])
    assert rdms.stimuli == labels


def test_space_separated_text(tmp_path):
    np.savetxt(tmp_path / "a.txt", RDM)
    np.testing.assert_array_equal(read_rdms(tmp_path / "a.txt").matrices, [RDM])


@pytest.mark.parametrize("labels", [("0", "1", "2", "3"), ("10", "01", "2", "007")])
def test_numbers_as_labels_keep_their_spelling(saved, labels):
    rdms = read_rdms(saved(pd.DataFrame(RDM, labels, labels).to_csv()))
    assert rdms.stimuli == labels
    np.testing.assert_array_equal(rdms.matrices, [RDM])


def test_a_first_row_of_whole_numbers_is_data(saved):
    ordinal = "0,1,2,3\n1,0,1,2\n2,1,0,1\n3,2,1,0"
    for text in (ordinal, ordinal.replace("0", "")):
        assert read_rdms(saved(text)).matrices[0, 0].tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("transposed", [False, True])
def test_condensed_subjects_in_rows_or_columns(saved, transposed):
    table = pd.DataFrame(np.outer([1, 3, 5], squareform(RDM)), ["A scan 1", "A scan 2", "B scan 1"])
    rdms = read_rdms(saved((table.T if transposed else table).to_csv()))
    assert rdms.names == ("A", "B")
    np.testing.assert_array_equal(rdms.matrices, [2 * RDM, 5 * RDM])


def test_long_form_with_subjects_and_sessions(saved):
    pairs = LABELLED["a row per pair"].splitlines()[1:]
    rows = "".join(f"\n{scan},{pair}" for scan in ("A,pre", "A,post", "B,pre") for pair in pairs)
    rdms = read_rdms(saved("subject,session,x,y,d" + rows))
    assert rdms.names == ("A", "B")
    np.testing.assert_array_equal(rdms.matrices, [RDM, RDM])
    with pytest.raises(InputError, match="called 'session'"):
        read_rdms(saved("subject,region,x,y,d" + rows))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("0.75,0", "0.7S,0"), "'0.7S' on line 4 is not a number"),
        (CLEAN.replace("0.75,0", ",0"), "nan for stimuli 'c' and 'b'"),
        (CLEAN.replace("\nd,", "\ne,"), "Missing: 'd'. Unexpected: 'e'"),
        (CLEAN + "Total,1,2,3,4", "Unexpected: 'Total'"),
        (BARE + "1,2,3,4\n1,2,3,4", "a line too many"),
        (CLEAN.replace("a", "é", 1).replace("\na", "\ne\u0301") + "x,1,2,3,4", "Missing: none"),
        (EUROPEAN.replace("0,75", "0.75"), "mixes decimal commas"),
        ("0;1,250\n1,250;0", "'1,250' on line 1 could mark decimals or thousands"),
        ("1\n0.5,1\n0.2,0.3,1", "similarities"),
        ("\n,,\n", "is empty"),
        ("a,b,c\n", "no rows of numbers"),
    ],
)
def test_an_unclear_table_gets_a_message_naming_the_cause(saved, text, message):
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        read_rdms(saved(text))


def test_a_workbook_with_a_sheet_per_subject(tmp_path):
    path = tmp_path / "a.xlsx"
    with pd.ExcelWriter(path) as workbook:
        pd.DataFrame({"Notes": ["Recorded in May"]}).to_excel(
            workbook, sheet_name="About", index=False
        )
        pd.DataFrame(RDM, LABELS, LABELS).to_excel(
            workbook, sheet_name="S1", startrow=2, startcol=1
        )
        pd.DataFrame(2 * RDM, LABELS, LABELS).iloc[::-1, ::-1].to_excel(workbook, sheet_name="S2")
    with pytest.raises(InputError, match=r"S1 \(4, 4\), S2 \(4, 4\)"):
        read_rdms(path)
    np.testing.assert_array_equal(read_rdms(path, "*").matrices, [RDM, 2 * RDM])
    assert read_table(path, "About")["Notes"].tolist() == ["Recorded in May"]


@pytest.mark.parametrize("options", [{}, {"index": False}, {"index": False, "header": False}])
def test_arrays_lose_the_labels_that_pandas_adds(saved, options):
    values = np.random.default_rng(0).random((6, 4))
    values[2, 1] = np.nan
    np.testing.assert_array_equal(read_array(saved(pd.DataFrame(values).to_csv(**options))), values)


def test_tables_keep_text_and_convert_numbers(saved):
    table = read_table(saved("My images\n\nimage;size;group;kind\n01;0,5;1;None\n10;;2;=1+1\n"))
    expected = {
        "image": ["01", "10"],
        "size": [0.5, np.nan],
        "group": [1, 2],
        "kind": ["None", "=1+1"],
    }
    pd.testing.assert_frame_equal(table, pd.DataFrame(expected))
    assert read_table(saved("3\n3\n4\n"))[0].tolist() == [3, 3, 4]
