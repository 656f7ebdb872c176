"""Tables as pandas saves them, wherever a table is taken."""

import gzip
import json
from pathlib import Path
from zipfile import ZipFile

import pandas
import pytest

from syllobench.errors import UsageError
from syllobench.intake.ccobra import read_trials
from syllobench.intake.replies import read_replies
from syllobench.intake.words import read_words

for engine in ("pyarrow", "python_calamine", "openpyxl"):
    pytest.importorskip(engine, reason="the tables and test extras are not installed")

WRITERS = {
    "t.parquet": lambda frame, name: frame.to_parquet(name),
    "t.xlsx": lambda frame, name: frame.to_excel(name, index=False, startrow=2),
    "t.csv.gz": lambda frame, name: frame.to_csv(name, index=False),
    "t.jsonl.gz": lambda frame, name: frame.to_json(name, orient="records", lines=True),
}
ROWS = [
    {
        "id": 7,
        "premises": "All A are B. All B are C.",
        "conclusion": "All A are C.",
        "label": True,
        "n": None,
    },
    {"id": 8, "premises": "No A are B. All B are C.", "conclusion": "All A are C.", "label": False, "n": 2},
]


def save(rows, name):
    WRITERS[name](pandas.DataFrame(rows), name)
    return Path(name)


@pytest.mark.parametrize("name", WRITERS)
def test_a_dataset_gives_the_items_of_its_json(cli, name):
    Path("t.json").write_text(json.dumps(ROWS))
    result = cli("items", "--dataset", save(ROWS, name))
    assert result.lines == cli("items", "--dataset", "t.json").lines and "2 agree" in result.said


@pytest.mark.parametrize("name", WRITERS)
def test_replies_keep_their_text_and_figures(name):
    rows = [{"id": "a", "reply": "None\n{é}", "output_tokens": 12}, {"id": "b", "reply": None}]
    assert [reply[1:] for reply in read_replies(save(rows, name))] == [
        ("a", "None\n{é}", {"output_tokens": 12}),
        ("b", None, {}),
    ]


@pytest.mark.parametrize("name", WRITERS)
def test_words_and_people(name):
    assert read_words(save({"word": ["nulls", "NA", "owls"]}, name)) == ["nulls", "NA", "owls"]
    (trial,) = read_trials(save([{"id": 0, "task": "All;a;b/No;b;c", "response": "No;a;c"}], name))
    assert (trial.person, trial.conclusion) == ("0", ("E", "a", "c"))


def test_an_array_of_premises_is_several_premises_in_parquet_and_in_csv(cli):
    save(
        [{"premises": ["Cod swim, don't they", "Tout A est B"], "conclusion": "So", "label": 1}], "t.parquet"
    )
    pandas.read_parquet("t.parquet").to_csv("t.csv")
    for name in "t.parquet", "t.csv":
        (item,) = cli("items", "--dataset", name, "--as-written").lines
        assert "\nCod swim, don't they\nTout A est B\n" in item["messages"][0]["content"]


@pytest.mark.parametrize("name", WRITERS)
def test_the_limit_on_size_holds_after_unpacking(name, monkeypatch):
    monkeypatch.setattr("syllobench.intake.replies.MAX_MEGABYTES", 1)
    path = save([{"id": "a", "reply": "x" * 10_000}] * 101, name)
    assert path.stat().st_size < 100_000
    with pytest.raises(UsageError, match="over the limit of 1 MB"):
        list(read_replies(path))


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_that_is_cut_short_is_named(cli, name):
    path = save(ROWS, name)
    path.write_bytes(path.read_bytes()[:60])
    result = cli("items", "--dataset", path)
    assert result.code == 2 and f"Cannot read {name}" in result.said


@pytest.mark.parametrize(("name", "engine"), [("t.parquet", "pyarrow"), ("t.xlsx", "python-calamine")])
def test_a_missing_engine_is_named(cli, monkeypatch, name, engine):
    monkeypatch.setattr("syllobench.intake.binary.find_spec", lambda _: None)
    result = cli("items", "--dataset", save(ROWS, name))
    assert result.code == 2 and f"pip install {engine}" in result.said


def test_the_sheet_with_the_columns_is_read_and_two_such_are_refused(cli):
    for sheets, said in (["Test"], "2 agree"), (["Test", "Train"], 'the sheets "Test", "Train"'):
        with pandas.ExcelWriter("t.xlsx") as book:
            pandas.DataFrame({"About": ["mine"]}).to_excel(book, sheet_name="Notes")
            for sheet in sheets:
                pandas.DataFrame(ROWS).to_excel(book, sheet_name=sheet)
        assert said in cli("items", "--dataset", "t.xlsx").said


def workbook_with(cell, *, calculated):
    """Its second premise is this XML. A library leaves a request to calculate, which Excel removes."""
    save([{"premise1": "All A are B.", "premise2": 7, "conclusion": "All A are C."}], "t.xlsx")
    with ZipFile("t.xlsx") as plain, ZipFile("formula.xlsx", "w") as book:
        for name in plain.namelist():
            part = plain.read(name).decode().replace('<c r="B4" t="n"><v>7</v></c>', f'<c r="B4" {cell}</c>')
            book.writestr(name, part.replace('fullCalcOnLoad="1"', "") if calculated else part)
    return "formula.xlsx"


@pytest.mark.parametrize("options", [[], ["--as-written"], ["--skip-unreadable"]])
def test_a_formula_that_pandas_saved_is_refused_with_the_remedy(cli, options):
    row = {
        "premise1": "All A are B.",
        "premise2": '="All B are C."',
        "conclusion": "All A are C.",
        "label": 1,
    }
    result = cli("items", "--dataset", save([row], "t.xlsx"), *options)
    assert (result.code, result.out) == (2, "")
    assert '"B4", holds the formula' in result.said and "in Excel and save it" in result.said


@pytest.mark.parametrize(
    ("cell", "calculated", "said"),
    [
        ("><f>D1</f><v>0</v>", False, 'the formula "=D1" but not its result'),
        ("><f>D1</f><v/>", True, 'the formula "=D1" but not its result'),
        ('t="str"><f>D1</f>', True, 'the formula "=D1" but not its result'),
        ('t="e"><f>D1</f><v>#REF!</v>', True, 'the error "#REF!"'),
    ],
)
def test_a_cell_without_a_true_value_is_refused(cli, cell, calculated, said):
    result = cli("items", "--dataset", workbook_with(cell, calculated=calculated))
    assert result.code == 2 and said in result.said


@pytest.mark.parametrize(("value", "statements"), [("All B are C.", 3), ("", 2)])
def test_a_calculated_formula_is_read_as_its_result(cli, value, statements):
    path = workbook_with(f't="str"><f>D1</f><v>{value}</v>', calculated=True)
    (item,) = cli("items", "--dataset", path).lines
    assert len(item["statements"]) == statements


@pytest.mark.parametrize("name", ["t.parquet.gzip", "t.parquet.gz", "t"])
def test_parquet_is_read_under_any_name(cli, name):
    pandas.DataFrame(ROWS).to_parquet(name, compression="gzip")
    assert "2 agree" in cli("items", "--dataset", name).said
    pandas.DataFrame({"word": ["cats", "dogs", "owls"]}).to_parquet(name, compression="gzip")
    assert read_words(Path(name)) == ["cats", "dogs", "owls"]


def test_a_broken_line_of_gzipped_jsonl_is_one_unreadable_row(cli):
    Path("t.jsonl.gz").write_bytes(gzip.compress(f"{{oops\n{json.dumps(ROWS[0])}".encode()))
    result = cli("items", "--dataset", "t.jsonl.gz", "--skip-unreadable")
    assert len(result.lines) == 1 and "line 1 (id row-1)" in result.said


def test_a_table_of_percentages_is_refused_with_its_header():
    Path("people.csv").write_text("Table 2\nAac,Iac,NVC\nAA1,81,5,1\nAA2,35,4,9\n")
    with pytest.raises(UsageError, match=r'Found: "Aac", "Iac", "NVC"\..*percentages'):
        list(read_trials(Path("people.csv")))
