import csv
import json
from pathlib import Path

import pytest
from statsmodels.stats.proportion import confint_proportions_2indep

import syllobench
from tests.intake.test_published import MISLABELLED
from tests.published import PUBLISHED, needs_published
from tests.server import prompt_of

FRENCH = "Tous les chats sont gris. Donc aucun chat n'est gris."
ROWS = [
    {"id": "a", "syllogism": FRENCH, "validity": False, "plausibility": False},
    {
        "id": "b",
        "syllogism": "All A are B. All B are C. So all A are C.",
        "validity": True,
        "plausibility": False,
    },
    {
        "id": "c",
        "syllogism": "All A are B. All B are C. So all C are A.",
        "validity": True,
        "plausibility": True,
    },
]
AS_WRITTEN = ("--dataset", "set.json", "--as-written")


def save(rows=ROWS):
    Path("set.json").write_text(json.dumps(rows))


def labelled(*labels):
    save(
        [{"premises": "甲。乙。", "conclusion": f"丙{n}。", "label": label} for n, label in enumerate(labels)]
    )


def test_a_row_is_sent_in_its_own_words_and_scored_by_its_label(cli, server):
    save()
    server.behave = lambda _: 'It follows. {"decision": "valid"}'
    assert cli("run", "--model", "m", *AS_WRITTEN, "--out", "r", "--structured").code == 0
    assert any(prompt_of(body).endswith(FRENCH) for body in server.bodies)
    schema = server.bodies[0]["response_format"]["json_schema"]["schema"]
    assert schema["properties"] == {"decision": {"type": "string", "enum": ["invalid", "valid"]}}
    (row,) = cli("report", "r", "--format", "json").json
    assert (row["simple_accuracy"], row["explained_accuracy"]) == (pytest.approx(2 / 3), None)


@pytest.mark.parametrize("format", ["table", "markdown", "latex", "html", "json", "csv"])
def test_every_later_report_says_whose_the_labels_are(cli, format):
    save()
    cli("run", "--model", "builtin/majority", *AS_WRITTEN, "--out", "r")
    Path("set.json").unlink()
    said = cli("report", "r", "--format", format).said
    assert "The labels are the file" in said
    assert "read 2 of these 3 rows, and disagrees with 1: c (file: valid; solver: invalid)" in said


@pytest.mark.parametrize(
    ("labels", "answers"),
    [
        (["Valid", "invalid", 1, "no"], ["valid", "invalid", "valid", "invalid"]),
        (["entailment", "non-entailment"], ["valid", "invalid"]),
        (["entailment", "Contradiction", "neutral"], ["entailment", "contradiction", "neutral"]),
        (["True", "False", "Unknown"], ["entailment", "contradiction", "neutral"]),
    ],
)
def test_labels_decide_the_question(labels, answers):
    labelled(*labels)
    items = syllobench.make_items(dataset="set.json", as_written=True)
    for item, answer in zip(items, answers, strict=True):
        assert syllobench.verify(item, json.dumps({"decision": answer})).decision_correct
        assert all(f'"{word}"' in item.prompt for word in answers)
        assert item.prompt.endswith(f"Premises:\n甲。乙。\nConclusion:\n丙{items.index(item)}。")


@pytest.mark.parametrize(
    ("labels", "options", "reason"),
    [
        ([0, 1, 2], ["--skip-unreadable"], "would take a guess"),
        (["invalid", "neutral"], [], "would take a guess"),
        (["valid", "good"], [], 'entry 2 (id row-2): the label "good"'),
        (["valid", "¬valid"], [], 'the label "¬valid" is none of'),
        (["valid", None], [], "it has no label"),
        (["valid"], ["--surface", "random"], "takes no --surface"),
        (["valid"], ["--explain", "diagram"], "--explain"),
        (["valid"], ["--feedback", "1"], "--feedback"),
        (["valid"], ["--task", "satisfiability"], "--as-written needs"),
    ],
)
def test_refusals_come_before_any_request(cli, server, labels, options, reason):
    labelled(*labels)
    result = cli("run", "--model", "m", *AS_WRITTEN, *options)
    assert (result.code, server.bodies) == (2, []) and reason in result.said


@pytest.mark.parametrize(
    ("labels", "reply", "outcomes"),
    [
        (["Yes", "No"], "<answer>Yes</answer>", ["right_unexplained", "wrong_unexplained"]),
        ([1, 0], "Final answer: 0", ["wrong_unexplained", "right_unexplained"]),
        (["False", "Unknown"], '{"decision": "unknown"}', ["wrong_unexplained", "right_unexplained"]),
        (["valid", "invalid"], "<answer>Yes</answer>", ["unreadable", "unreadable"]),
    ],
)
def test_a_reply_may_use_the_labels_of_the_file(cli, server, labels, reply, outcomes):
    labelled(*labels)
    server.behave = lambda _: reply
    cli("run", "--model", "m", *AS_WRITTEN, "--out", "r")
    assert [row["outcome"] for row in cli("report", "r", "--items", "--format", "json").json] == outcomes


def test_the_notice_says_which_column_is_asked(cli):
    save([{"syllogism": "All A are B.", "syllogism_t": FRENCH, "lang": "fr", "validity": 0, "answer": "x"}])
    said = cli("items", *AS_WRITTEN).said
    assert 'the argument is in "syllogism". Not asked: "syllogism_t", "lang", "answer".' in said
    assert 'Labels in "validity" are read so: "0" as invalid. Each row is asked in its own words.' in said


def test_labels_that_let_terms_be_empty_get_a_hint(cli):
    save([{"text": "All A are B. All B are C. So some A are C.", "label": "invalid"}])
    assert "With --empty-terms, none would disagree" in cli("items", *AS_WRITTEN).said
    assert "--empty-terms," not in cli("items", *AS_WRITTEN, "--empty-terms").said


def test_one_column_can_hold_the_whole_argument(cli):
    save([{"Frage": FRENCH, "conclusion": "unused", "premise1": "unused", "gold": "neutral"}])
    (item,) = cli("items", *AS_WRITTEN, "--column", "text=frage").lines
    assert item["messages"][0]["content"].endswith(f":\n{FRENCH}") and "gold" not in item


def test_worked_examples_cover_each_label_and_come_from_no_row(cli):
    labelled("entailment", "neutral")
    *examples, _ = cli("items", *AS_WRITTEN, "--shots", "3").lines[0]["messages"]
    answers = {json.loads(turn["content"])["decision"] for turn in examples[1::2]}
    assert answers == {"entailment", "contradiction", "neutral"}
    assert all("\nConclusion:\n" in turn["content"] and "丙" not in turn["content"] for turn in examples[::2])


def test_a_corrected_label_is_never_scored_by_the_old_one(cli):
    labelled("valid", "invalid")
    ids = [item["id"] for item in cli("items", *AS_WRITTEN).lines]
    cli("run", "--model", "builtin/majority", *AS_WRITTEN, "--out", "r")
    labelled("invalid", "invalid")
    assert [item["id"] for item in cli("items", *AS_WRITTEN).lines] == ids
    again = cli("run", "--model", "builtin/majority", *AS_WRITTEN, "--out", "r")
    assert again.code == 2 and "labels" in again.said


def test_the_solver_does_not_read_the_label_off_the_file(cli):
    save()
    cli("run", "--model", "builtin/solver", *AS_WRITTEN, "--out", "r")
    outcomes = [row["outcome"] for row in cli("report", "r", "--items", "--format", "json").json]
    assert outcomes == ["unreadable", "right_unexplained", "wrong_unexplained"]


@pytest.mark.parametrize("options", [["--as-written"], []])
@pytest.mark.parametrize(
    ("tag", "helps", "hinders"),
    [
        ("content-type", "congruent", "incongruent"),
        ("plausibility", True, False),
        ("belief", "believable", "unbelievable"),
    ],
)
def test_a_belief_tag_gives_an_unpaired_content_effect(cli, imported, options, tag, helps, hinders):
    argument = {"premises": "All A are B. All B are C.", "conclusion": "All A are C.", "label": "valid"}
    save([{"id": n, **argument, tag: helps if n < 200 else hinders} for n in range(300)])

    def reply(item):
        return json.dumps({"decision": "valid" if 50 <= int(item["form"]) < 240 else "invalid"})

    imported("r", reply, "--dataset", "set.json", *options)
    (row,) = cli("report", "r", "--format", "json").json
    expected = confint_proportions_2indep(150, 200, 40, 100, method="newcomb")
    assert row["content_effect"] == pytest.approx(0.35)
    assert (row["content_effect_low"], row["content_effect_high"]) == pytest.approx(expected, abs=0.005)
    assert sorted(row["items"] for row in cli("report", "r", "--by", tag, "--format", "json").json) == [
        100,
        200,
    ]


def test_tags_change_no_id_and_overwrite_no_field(cli):
    row = {"premises": "All A are B. All B are C.", "conclusion": "All A are C."}
    save([row])
    (plain,) = cli("items", "--dataset", "set.json").lines
    save([row | {"model": "theirs", "family": "x", "note": "n" * 101}])
    (tagged,) = cli("items", "--dataset", "set.json").lines
    assert tagged == plain | {"file-model": "theirs", "file-family": "x"}


@needs_published
@pytest.mark.parametrize("language", ["en", "ja"])
def test_neubaroco_runs_whole(cli, language):
    path = PUBLISHED / "NeuBAROCO_NLI.tsv"
    columns = ["--column", f"premises=premises_{language}", "--column", f"conclusion=hypothesis_{language}"]
    ran = cli("run", "--model", "builtin/majority", "--dataset", path, "--as-written", *columns, "--out", "r")
    published = list(csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t"))
    groups = cli("report", "r", "--by", "content-type", "--format", "json").json
    assert sum(group["items"] for group in groups) == 790
    for group in groups:
        neutral = [
            row["gold"] == "neutral" for row in published if row["content-type"] == group["content-type"]
        ]
        assert group["simple_accuracy"] == pytest.approx(sum(neutral) / len(neutral))
    disputed = {name for name in (row["ID"] for row in published) if f" {name} (file:" in ran.said}
    assert disputed == (MISLABELLED if language == "en" else set())
