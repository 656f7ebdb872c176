import json
from pathlib import Path
from random import Random

import pytest
from scipy.stats import pearsonr

from syllobench import make_items
from tests.published import PUBLISHED, needs_published

ITEMS = make_items(task="conclusion", surface="words")
WORDS = {"A": "All", "E": "No", "I": "Some", "O": "Some not"}
HEADER = "id,sequence,task,choices,response,response_type\n"


def encoded(mood, a, b):
    return f"{WORDS[mood]};{a};{b}"


def choices(item):
    a, c = (
        next(term for term in one.pair if term not in other.pair)
        for one, other in (item.statements, item.statements[::-1])
    )
    return [*(encoded(mood, *pair) for mood in WORDS for pair in ((a, c), (c, a))), "NVC"]


@pytest.fixture
def picked():
    """The places of five people's answers to each pair."""
    random = Random(3)
    picked = {item.form: random.choices(range(9), range(1, 10), k=5) for item in ITEMS}
    rows = [
        f"{person},0,{'/'.join(encoded(*one) for one in item.statements)},,{choices(item)[place]},single-choice\n"
        for item in ITEMS
        for person, place in enumerate(picked[item.form])
    ]
    Path("people.csv").write_text(HEADER + "".join(rows))
    return picked


def test_accuracy_and_correlations(cli, picked):
    cli("run", "--model", "builtin/conversion", "--task", "conclusion", "--surface", "words", "--out", "run")
    model, people = cli("report", "run", "--humans", "people.csv", "--format", "json").json
    verdicts = cli("report", "run", "--items", "--format", "json").json
    theirs, ours, their_shares, our_shares = [], [], [], []
    for item, verdict in zip(ITEMS, verdicts, strict=True):
        options = item.schema["properties"]["decision"]["enum"]
        theirs.append(sum(options[place] in item.truth().decisions for place in picked[item.form]) / 5)
        ours.append(float(verdict["decision_correct"]))
        their_shares += [picked[item.form].count(place) / 5 for place in range(9)]
        our_shares += [float(option == verdict["decision"]) for option in options]
    assert (people["people"], people["items"]) == (5, 320)
    assert people["simple_accuracy"] == model["human_accuracy"] == pytest.approx(sum(theirs) / 64)
    assert model["human_correlation_by_pair"] == pytest.approx(pearsonr(theirs, ours).statistic)
    assert model["human_correlation_by_answer"] == pytest.approx(pearsonr(their_shares, our_shares).statistic)
    assert (
        model["human_correlation_by_pair_low"]
        < model["human_correlation_by_pair"]
        < model["human_correlation_by_pair_high"]
    )


def test_a_model_that_is_always_right_has_no_correlation_by_pair(cli, picked):
    cli("run", "--model", "builtin/solver", "--task", "conclusion")
    assert (
        cli("report", "--humans", "people.csv", "--format", "json").json[0]["human_correlation_by_pair"]
        is None
    )
    assert cli("report", "--humans", "people.csv", "--output", "people.svg").code == 0
    assert "each answer to each pair" in Path("people.svg").read_text()


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("1,0,Most;a;b/All;b;c,,NVC", '"Most;a;b" is not All'),
        ("1,0,All;a;b/All;b;c,,All;a;b", "not about the two outer terms"),
        ("1,0,All;a;b/All;c;d,,NVC", "share exactly one term"),
        ("1,0,All;a;b/All;b;c,,All;a;c|Some;a;c", "several responses"),
    ],
)
def test_a_bad_row_is_named(cli, row, said):
    Path("people.csv").write_text(f"{HEADER}1,0,All;a;b/All;b;c,,NVC\n{row}\n")
    result = cli("report", "--humans", "people.csv")
    assert result.code == 2 and "line 3" in result.err and said in result.err


@needs_published
def test_the_published_answers(cli):
    (row,) = json.loads(cli("report", "--humans", PUBLISHED / "Ragni2016.csv", "--format", "json").out)
    shares = [row[f"{part}simple_accuracy"] for part in ("", "conclusion_", "nothing_follows_")]
    assert (row["people"], [round(100 * share, 1) for share in shares]) == (139, [41.4, 47.9, 36.7])


def test_the_solver_and_the_peoples_own_agreement_stand_beside_a_model(cli, picked):
    cli("run", "--model", "builtin/solver", "--task", "conclusion", "--surface", "words")
    model, people = cli("report", "--humans", "people.csv", "--format", "json").json
    assert people["solver_correlation_by_answer"] == pytest.approx(model["human_correlation_by_answer"])
    halves = [
        [
            places[half::2].count(place) / len(places[half::2])
            for places in picked.values()
            for place in range(9)
        ]
        for half in (0, 1)
    ]
    agreement = pearsonr(*halves).statistic
    assert people["halves_correlation_by_answer"] == pytest.approx(agreement)
    said = cli("report", "--humans", "people.csv").said
    assert "the solver 100.0" in said and f"{agreement:.2f} (" in said
