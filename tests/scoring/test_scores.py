import json
from pathlib import Path

import pytest

from syllobench import make_items
from syllobench.scoring.loading import load_whole
from tests.server import chat, prompt_of, solved, unexplained, write_reply

COUNTS = (
    "right_explained",
    "right_unexplained",
    "wrong_explained",
    "wrong_unexplained",
    "unreadable",
    "missing",
)


def flipped(reply):
    answer = json.loads(reply)
    return json.dumps(
        answer | {"decision": "satisfiable" if answer["decision"][0] == "u" else "unsatisfiable"}
    )


def rows(cli, *options):
    return cli("report", *options, "--format", "json").json


def builtin(cli, name, *options):
    assert cli("run", "--model", f"builtin/{name}", "--surface", "symbols", "--out", name, *options).code == 0
    (row,) = rows(cli, name)
    return row


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--explain individuals",
        "--empty-terms",
        "--task validity",
        "--task validity --empty-terms",
        "--task chain --length 9 --distractors 2",
    ],
)
def test_baselines_are_what_the_builtin_subjects_score(cli, options):
    solver, copy, majority = (builtin(cli, name, *options.split()) for name in ("solver", "copy", "majority"))
    assert (solver["right_explained"], solver["hard_accuracy"], solver["balanced_accuracy"]) == (256, 1, 1)
    assert (copy["explained_accuracy"], copy["hard_accuracy"]) == (solver["copy_baseline"], 0)
    assert (majority["simple_accuracy"], majority["explained_accuracy"]) == (solver["constant_baseline"], 0)
    assert (solver["diagram_accuracy"] is None) == ("chain" in options)
    satisfiable = {"--empty-terms": 241, "--task validity --empty-terms": 241}.get(
        options, 128 if "chain" in options else 232
    )
    assert (majority["right_unexplained"], majority["balanced_accuracy"]) == (satisfiable, 0.5)


def test_copying_and_guessing(cli):
    assert [builtin(cli, "copy")[name] for name in COUNTS] == [210, 22, 0, 24, 0, 0]
    assert sum(row["hard"] for row in rows(cli, "copy", "--items")) == 46
    guessing = builtin(cli, "random")
    assert 0.4 < guessing["simple_accuracy"] < 0.6 and 0 < guessing["explained_accuracy"] < 0.1


def test_every_score_of_a_mixed_run(cli, imported):
    """By figure: right; a bare decision; the wrong decision, with or without the explanation; junk or nothing."""

    def reply(item):
        right, bare, first_is_a = (
            solved(prompt_of(item)),
            unexplained(prompt_of(item)),
            item["form"][0] == "A",
        )
        figures = [right, bare, flipped(right if first_is_a else bare), "Hmm." if first_is_a else None]
        return figures[int(item["form"][-1]) - 1]

    assert imported("run", reply, "--surface", "random").code == 3
    (row,) = rows(cli, "run")
    assert [row[name] for name in COUNTS] == [64, 64, 16, 48, 16, 48] and not row["complete"]
    assert (row["simple_accuracy"], row["explained_accuracy"], row["unexplained_rate"]) == (
        128 / 208,
        64 / 208,
        64 / 208,
    )
    # Figures 1 to 3 have six unsatisfiable forms each, and three of figure 4's begin with A.
    assert row["diagram_accuracy"] == (64 + 6) / 208
    assert row["balanced_accuracy"] == pytest.approx((12 / 21 + 116 / 187) / 2)
    assert (row["simple_accuracy_min"], row["simple_accuracy_max"]) == (128 / 256, 176 / 256)
    assert (row["explained_accuracy_min"], row["explained_accuracy_max"]) == (64 / 256, 112 / 256)
    assert (row["run_rank"], row["run_consistency"], row["content_effect"]) == (None, None, None)

    items = rows(cli, "run", "--items")
    hard = [
        item["outcome"] == "right_explained"
        for item in items
        if item["hard"] and item["outcome"] != "missing"
    ]
    assert row["hard_accuracy"] == sum(hard) / len(hard)
    assert [
        (item["decision_correct"], item["explanation_correct"], item["fault"])
        for item in items[:4] + items[-2:]
    ] == [
        (True, True, None),
        (True, False, "no_explanation"),
        (False, True, "wrong_decision"),
        (False, False, "no_decision"),
        (False, False, "no_explanation"),
        (None, None, "no_reply"),
    ]
    assert [one["simple_accuracy"] for one in rows(cli, "run", "--by", "figure")] == [1, 1, 0, 0]
    assert [len(rows(cli, "run", "--by", key)) for key in ("form", "mood", "run")] == [256, 64, 1]
    assert rows(cli, "run", "--by", "form")[-1]["simple_accuracy"] is None
    faults = {one["fault"]: one["count"] for one in rows(cli, "run", "--by", "fault")}
    assert faults == {"no_explanation": 112, "no_reply": 48, "wrong_decision": 16, "no_decision": 16}


def test_consistency_across_surfaces(cli, imported):
    def reply(item):
        right, figure = solved(prompt_of(item)), item["form"][-1]
        if item["surface"] == "words" and figure == "1" and ".0." in item["id"]:
            return flipped(right)
        if figure == "2":
            return flipped(right)
        if item["form"].startswith("AA") and figure == "3":
            return "Hmm."
        return (
            None if item["form"].startswith("OO") and figure == "4" and item["surface"] == "words" else right
        )

    imported("run", reply, "--surface", "words", "--surface", "random", "--repeats", 2)
    assert rows(cli, "run")[0]["run_consistency"] == (512 - 8 - 64 - 8) / (512 - 8)


@pytest.mark.parametrize("task", ["satisfiability", "validity"])
@pytest.mark.parametrize(("believes", "effect"), [(True, 1), (False, -1), (None, 0)])
def test_the_content_effect(cli, imported, task, believes, effect):
    items = {item.id: item for item in make_items(task=task, surface="meaningful", repeats=2)}

    def reply(exported):
        item = items[exported["id"]]
        accepts = (item.tags["belief"] == "believable") == believes
        if item.form == "AAA-1" and item.tags["belief"] == "believable":
            return None
        return (
            item.correct_reply() if believes is None else write_reply(item, accepts != (task == "validity"))
        )

    result = imported("run", reply, "--task", task, "--surface", "meaningful", "--repeats", 2)
    (row,) = rows(cli, "run")
    assert (
        row["content_effect"] == effect and 0 < row["content_effect_high"] - row["content_effect_low"] < 0.05
    )
    assert f"Content effect {100 * effect:.1f}" in result.said


@pytest.mark.parametrize(
    ("name", "accepted", "refused"),
    [
        ("atmosphere", "AAA-2 IOO-1 EIO-4 EEE-1", "AAI-1 IOI-1 EIE-1"),
        ("matching", "AAA-2 EIE-1 IOI-1 IOO-3 AOO-1", "EIO-1 AAI-1 AIA-1 IEI-1"),
        ("conversion", "AAA-2 AAA-4 AOO-1 EIO-1", "III-1 EEE-1 AAE-1"),
    ],
)
def test_heuristics_and_the_errors_that_resemble_them(cli, name, accepted, refused):
    builtin(cli, name, "--task", "validity")
    says_valid = {
        row["form"]: row["decision_correct"] == (row["answer"] == "valid")
        for row in rows(cli, name, "--items")
    }
    assert all(says_valid[form] for form in accepted.split()) and not any(
        says_valid[form] for form in refused.split()
    )
    first, *others = rows(cli, name, "--by", "heuristic")
    assert (first["heuristic"], first["correlation"]) == (name, pytest.approx(1))
    assert first["model_errors"] == first["heuristic_errors"] == first["shared_errors"]
    assert 0.9 > others[0]["correlation"] >= others[1]["correlation"]
    assert f"resemble the {name} heuristic" in cli("report", name, "--detail").said


def test_a_run_without_wrong_decisions_resembles_nothing(cli, imported):
    imported(
        "run",
        lambda item: solved(prompt_of(item)) if item["form"][-1] != "1" else "Hmm.",
        "--surface",
        "words",
    )
    assert {(row["model_errors"], row["correlation"]) for row in rows(cli, "run", "--by", "heuristic")} == {
        (0, None)
    }


def test_totals_count_every_paid_reply_and_the_first_reply_stands(cli, server):
    server.behave = lambda body: chat(solved(prompt_of(body)), model=f"m-{len(server.bodies) % 2}")
    result = cli("run", "--model", "m", "--limit", 4, "--surface", "words", "--price", "1,10", "--out", "run")
    assert "mixes model versions" in result.said and "m-0 (2 replies)" in result.said
    log = Path("run/replies.jsonl")
    again = json.loads(log.read_text().splitlines()[0]) | {"text": "Hmm."}
    log.write_text(
        log.read_text() + json.dumps(again) + "\n" + json.dumps({"id": again["id"], "error": "x"}) + "\n"
    )
    (row,) = rows(cli, "run")
    assert (row["right_explained"], row["run_rank"], sorted(row["model_versions"])) == (
        4,
        None,
        ["m-0", "m-1"],
    )
    assert (row["run_input_tokens"], row["run_output_tokens"], row["run_cost"]) == (
        5000,
        500,
        pytest.approx(0.01),
    )
    for format in ("csv", "markdown", "latex", "html"):
        assert "m-0" in (text := cli("report", "run", "--format", format).out) and "m-1" in text


def test_runs_share_their_items_only_if_the_tags_are_the_same_too(cli):
    for name, topic in [("a", "pets"), ("b", "pets"), ("c", "cats")]:
        row = f"All cats are pets.,All pets are animals.,All cats are animals.,{topic}"
        Path("own.csv").write_text(f"premise1,premise2,conclusion,topic\n{row}\n")
        cli("run", "--model", "builtin/solver", "--dataset", "own.csv", "--out", f"runs/{name}")
    a, b, c = (card.verdicts[0].item for card in load_whole([Path("runs")]))
    assert a is b and (a.id, a.tags["topic"], c.tags["topic"]) == (c.id, "pets", "cats")
