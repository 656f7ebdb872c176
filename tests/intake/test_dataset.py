import json
from random import Random

import pytest

from syllobench.errors import UsageError
from syllobench.intake.dataset import read_dataset

P1, P2, C = "All dogs are pets.", "Every poodle is a dog.", "All poodles are pets."
Q1, Q2, D = "No A is B.", "Some C aren't A.", "Some C are B."
EXPECTED = [
    ("row-1", (("A", "dogs", "pets"), ("A", "poodles", "dogs"), ("A", "poodles", "pets"))),
    ("row-2", (("E", "A", "B"), ("O", "C", "A"), ("I", "C", "B"))),
]
HEADER = "premise1,premise2,conclusion"
CLEAN = f"{HEADER}\n{P1},{P2},{C}\n{Q1},{Q2},{D}\n"
OBJECTS = [{"premises": [P1, P2], "conclusion": C}, {"premise1": Q1, "premise2": Q2, "conclusion": D}]


@pytest.fixture
def read(tmp_path):
    def read(text, *columns, name="mine.csv", **options):
        (tmp_path / name).write_bytes(text.encode())
        rows = read_dataset(tmp_path / name, columns, **{"empty_terms": False, "skip": False, **options})
        return [(row.id, row.content.statements) for row in rows]

    return read


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", CLEAN),
        ("a.TSV", CLEAN.replace(",", "\t")),
        ("a.csv", "\ufeffsep=;\r\n" + CLEAN.replace(",", "; ").replace("\n", ";\r\n")),
        ("a.csv", '[Draft] "My, syllogisms\n\n' + CLEAN.replace("\n", "\n,,\n \n")),
        ("a.csv", f"Conclusion ,Note,PREMISE_2,Premise 1,premise3\n{C},x,{P2},{P1},\n{D},,{Q2},{Q1}\n"),
        ("a.csv", f"{HEADER}\n{P1},{P2},{C}\n{HEADER}\n{Q1},{Q2},{D}\n"),
        ("a.csv", f'premises,conclusion\n{P1} {P2},"Therefore, {C}"\n"{Q1}\n{Q2}",{D}\n'),
        ("a.csv", f',premises,conclusion\n0,"{[P1, P2]}",{C}\n1,{Q1}; {Q2},{D}\n'),
        ("a.json", json.dumps(OBJECTS, indent=2)),
        ("a.json", json.dumps({"name": "mine", "rows": OBJECTS})),
        ("a.json", "// mine\n" + str(OBJECTS).replace("}]", "},]")),
        ("a.tsv", CLEAN.replace(",", "\t").replace("conclusion", "conclusion\tnotes, if any")),
        ("a.csv", CLEAN.replace(",", " | ")),
        ("a.jsonl", "\n\n".join(map(json.dumps, OBJECTS))),
        ("a.txt", "\n".join(json.dumps({"statements": row}) for row in ([P1, P2, C], [Q1, Q2, D]))),
    ],
    ids=lambda value: value[:20],
)
def test_files_as_people_save_them(read, caplog, name, text):
    assert read(text, name=name) == EXPECTED
    assert len(caplog.messages) == 1


def test_premises_go_in_numerical_order(read):
    row = {f"premise{n}": f"All T{n} are T{n + 1}" for n in sorted(range(1, 12), key=str)}
    [(_, statements)] = read(json.dumps({**row, "conclusion": "All T1 are T12"}))
    assert [statement.subject for statement in statements[:-1]] == [f"T{n}" for n in range(1, 12)]


def test_mapped_columns_replace_the_usual_ones(read):
    text = f"Key,id,text,conclusion,Hypothesis\n12.0,x,{P1} {P2},junk,{C}\n"
    assert read(text, "id=key", "premises=text", "conclusion=hypothesis") == [("12", EXPECTED[0][1])]


@pytest.mark.parametrize(
    ("text", "columns", "reason"),
    [
        ("premises,hypothesis\nx,y\n", [], 'Found: "premises", "hypothesis".*--column'),
        ('{"text": "x"}', [], 'Found: "text"'),
        (CLEAN, ["label=gold"], "--column asks for label=gold"),
        (CLEAN, ["gold"], "must be ROLE=NAME"),
        (CLEAN, ["id=a", "label=a"], "repeats"),
        (HEADER, [], "no rows"),
        ((",'" * 5000 + "\n") * 20, [], "lacks a column"),
        (f"{HEADER},Conclusion\n", [], "line 1: two columns give its conclusion"),
        (f"{HEADER},premises\n{P1},{P2},{C},{P1}", [], "given twice"),
        (f"{HEADER}\n{P1},{P2},{C},{C}", [], "line 2 .*more cells than the header"),
        (f'{HEADER},note\n{P1},{P2},{C},"oops\n{Q1},{Q2},{D},\n', [], "line 2: a quote is unclosed"),
        (f"{HEADER}\n,{P2},{C}", [], "premise1 is empty"),
        (f"{HEADER}\n{P1},{P2},", [], "one conclusion, and has 0"),
        (f"{HEADER}\n{P1},{P2},{C} {C}", [], "one conclusion, and has 2"),
        (f"id,{HEADER}\nx,{P1},{P2},{C}\nx,{Q1},{Q2},{D}", [], r"line 3 \(id x\): line 2 has the same id"),
        (json.dumps({"premises": [1], "conclusion": C}), [], "must be text"),
        (json.dumps({"premises": [P1] * 1000, "conclusion": C}), [], "the limit is 1,000"),
        (json.dumps({"data": {"test": OBJECTS}}), [], 'nested inside "data"'),
        (json.dumps([{"id": 1, "argument": OBJECTS[0]}]), [], 'nested inside "argument"'),
        (json.dumps({"first": OBJECTS[0], "second": OBJECTS[1]}), [], 'nested inside "first"'),
        (json.dumps({"train": OBJECTS, "test": OBJECTS}), [], 'nested inside "train"'),
        (json.dumps([OBJECTS[0], {"premises": P1}]), [], r"entry 2 \(id row-2\): it lacks"),
        (f"statements\n{P1}", [], "it has one statement"),
        (
            "statements\nDogs are pets. Poodles are dogs. Poodles are pets.",
            [],
            'a statement is "All X are Y"',
        ),
        ("statements\nAll A are B All B are C All A are C", [], 'Cannot read "All A are B All B'),
        (f"premises,conclusion\n['{P1}' ... '{P2}'],{C}", [], "not a well-formed list"),
        (f"{HEADER},distinct_terms\n{P1},{P2},{C},4", [], 'distinct_terms is "4", and it has 3'),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals_name_the_cause(read, text, columns, reason):
    with pytest.raises(UsageError, match=reason):
        read(text, *columns)


@pytest.mark.parametrize(
    ("last", "agreeing"),
    [
        (C, "valid entailment satisfiable true yes 1"),
        ("No poodles are pets.", "invalid contradiction unsatisfiable false no 0"),
        ("All pets are poodles.", "invalid neutral satisfiable false no 0"),
    ],
)
def test_labels_are_compared_with_the_solver(read, caplog, last, agreeing):
    labels = "valid invalid satisfiable unsatisfiable entailment contradiction neutral true false yes no 1 0"
    for label in labels.split():
        caplog.clear()
        assert len(read(f"{HEADER},label\n{P1},{P2},{last},{label.title()}\n")) == 1
        assert ("line 2 (id row-1): the file says" in caplog.text) == (label not in agreeing.split()), label


def test_labels_follow_the_task_and_the_reading(read, caplog):
    text = f"{HEADER},label\n{P1},{P2},Some poodles are pets,yes\n"
    for options, agree in (
        ({}, 1),
        ({"empty_terms": True}, 0),
        ({"empty_terms": True, "asked": "satisfiable"}, 1),
    ):
        read(text, **options)
        assert f"{agree} agree" in caplog.messages[-1]


def test_an_unknown_label_is_named(read, caplog):
    assert read(f"{HEADER},label\n{P1},{P2},{C},maybe\n") == EXPECTED[:1]
    assert 'the label "maybe"' in caplog.text


@pytest.mark.parametrize(
    ("last", "label", "reason"),
    [
        ("All poodles are companions.", "", '"pets", "companions" occur only once'),
        ("All poodles are companions.", "valid", "occur only once"),
        ("All poodles are companions.", "invalid", "occur only once"),
        ("All poddles are pets.", "invalid", '"poodles", "poddles" occur only once'),
        ("All poodles are house pets.", "invalid", "occur only once"),
        ("All toy poodles are pets.", "valid", "a part and its whole"),
    ],
)
def test_a_synonym_or_typo_is_refused(read, last, label, reason):
    with pytest.raises(UsageError, match=reason):
        read(f"{HEADER},label\n{P1},{P2},{last},{label}\n")


@pytest.mark.parametrize(
    "pair", ["punctual/unpunctual", "colours/colors", "persons/people", "cactuses/cacti"]
)
def test_a_term_that_is_split_in_any_way_is_refused_as_two_lone_ones(read, pair):
    a, b = pair.split("/")
    with pytest.raises(UsageError, match=f'"{a}", "{b}" occur only once.*\n.*--as-written'):
        read(f"{HEADER}\nAll A are {a}.,No B are {b}.,No A are B.\n")


@pytest.mark.parametrize(
    "row",
    [
        f"{P1} {P2} No owls are pets.,{C},",
        "All A are B. All C are D.,All A are D.,",
    ],
)
def test_a_lone_term_that_is_meant_is_kept_with_a_notice(read, caplog, row):
    assert len(read(f"premises,conclusion,label\n{row}\n")) == 1
    assert "only once" in caplog.text


def test_a_fallacy_of_four_terms_is_kept_when_the_row_says_so(read):
    assert len(read(f"{HEADER},distinct_terms\n{P1},{P2},All poodles are companions.,4\n")) == 1


def test_a_valid_row_with_a_lone_term_may_still_have_lost_its_clash(read):
    with pytest.raises(UsageError, match="only once"):
        read(f"premises,conclusion\n{P1} {P2} No hounds are pets.,{C}\n", asked="satisfiable")


def test_labels_that_assume_the_other_reading_get_a_hint(read, caplog):
    read(f"{HEADER},label\n{P1},{P2},Some poodles are pets,invalid\n{P1},{P2},{C},valid\n")
    assert "With --empty-terms, none would disagree" in caplog.text
    caplog.clear()
    read(f"{HEADER},label\n{P1},{P2},{C},invalid\n")
    assert "1 disagree" in caplog.text and "--empty-terms" not in caplog.text


def test_skipping_says_how_the_mix_changes(read, caplog):
    read(
        f"{HEADER},kind\n{P1},{P2},{C},easy\n{P1},{P2},{C},hard\n" + f"{P1},Fido barks,{C},hard\n" * 2,
        skip=True,
    )
    assert 'mix of "kind": "hard" from 75% to 50% (1 of 3 kept), "easy" from 25% to 50%' in caplog.text


def test_too_many_rows_are_refused_before_any_is_read(read, monkeypatch):
    monkeypatch.setattr("syllobench.intake.dataset.read_statements", None)
    with pytest.raises(UsageError, match="limit of 100,000 rows"):
        read(f"{HEADER}\n" + f"{P1},{P2},{C}\n" * 100_001)


def test_damaged_files_never_crash(read):
    random = Random(0)
    outcomes = set()
    for _ in range(800):
        text = list(
            random.choice([CLEAN, json.dumps(OBJECTS, indent=1), "\n".join(map(json.dumps, OBJECTS))])
        )
        for _ in range(random.randint(1, 4)):
            start = random.randrange(len(text))
            text[start : start + random.randint(0, 5)] = random.choice([*'",\n[]{}:\0\t;', "null", "7", ""])
        try:
            outcomes.add(len(read("".join(text), skip=True)))
        except UsageError:
            outcomes.add(0)
    assert outcomes >= {0, 1, 2}


def test_unreadable_rows_stop_everything_unless_skipped(cli, tmp_path):
    path = tmp_path / "mine.jsonl"
    bad = json.dumps({"premises": "All A are not B.", "conclusion": D})
    path.write_text(f'{bad}\n\n{{"premises": \n{json.dumps(OBJECTS[0])}\n')

    refused = cli("items", "--dataset", str(path))
    skipped = cli("items", "--dataset", str(path), "--skip-unreadable")
    assert (refused.code, refused.out, skipped.code) == (2, "", 0)
    for result in refused, skipped:
        assert "line 1 (id row-1)" in result.err and "line 3 (id row-2)" in result.err
    item = json.loads(skipped.out)
    assert (item["form"], item["statements"]) == ("row-3", [P1, "All poodles are dogs.", C])
