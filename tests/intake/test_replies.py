import csv
import json
from pathlib import Path

import pytest

import syllobench
from syllobench.errors import UsageError
from syllobench.intake.replies import read_replies
from syllobench.intake.text import read_text

A = '{"id": "a", "reply": "yes, \\"café\\""}'
B = '{"id": "b", "reply": null}'


def read(tmp_path, text, name="replies.jsonl", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return [reply[:3] for reply in read_replies(tmp_path / name)]


@pytest.mark.parametrize(
    ("text", "name", "lines"),
    [
        (f"{A}\n{B}\n", "r.jsonl", ("line 1", "line 2")),
        (f"\ufeff\r\n{A}\r\n  \r\n\ufeff{B}", "r.txt", ("line 2", "line 4")),
        (f"```json\n// mine\n{A},\n{B},\n```\n", "r.jsonl", ("line 3", "line 4")),
        (f"[\n{A},\n{B}\n]", "r.json", ("entry 1", "entry 2")),
        (f'{{"model": "m",\n"replies": [\n{A},\n{B}], "seed": 0}}', "r.json", ("entry 1", "entry 2")),
        ('{ID: "a", Reply: \'yes, "café"\',}\n' + B, "r.jsonl", ("line 1", "line 2")),
        ('Replies\n\nid;reply;cost\na;"yes, ""café""";1\nb;;0\n', "r.csv", ("line 4", "line 5")),
    ],
)
def test_files_as_people_save_them(tmp_path, text, name, lines):
    assert read(tmp_path, text, name) == [(lines[0], "a", 'yes, "café"'), (lines[1], "b", None)]


def test_utf16_as_powershell_writes_it(tmp_path):
    assert read(tmp_path, A + "\r\n", encoding="utf-16") == [("line 1", "a", 'yes, "café"')]


@pytest.mark.parametrize("reply", ["", " a\u2028b\x85\x0c\r\n", "\ud800", "x" * 3_000_000], ids=len)
def test_reply_text_is_untouched(tmp_path, reply):
    line = json.dumps({"id": "a", "reply": reply}, ensure_ascii=reply == "\ud800")
    assert read(tmp_path, line) == [("line 1", "a", reply)]


def test_a_long_csv_reply_with_line_breaks(tmp_path):
    reply = '{"a",\n' * 50_000
    with (tmp_path / "r.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "reply"), ("a", reply), ("b", "no")])
    assert [one[:3] for one in read_replies(tmp_path / "r.csv")] == [
        ("line 2", "a", reply),
        ("line 50003", "b", "no"),
    ]


def test_an_object_becomes_text(tmp_path):
    assert read(tmp_path, '{"id": 7, "reply": {"decision": "valid"}}') == [
        ("line 1", "7", '{"decision": "valid"}')
    ]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("\n", "is empty"),
        (f'{A}\n{{"id": "b", "reply": "cut', "line 2: it is not valid JSON"),
        (f'{A}\n{{"id": "b" "reply": "x"}}', "line 2: it is not valid JSON"),
        (f'{A}\n{{"id": "b", "response": "x"}}', 'line 2: it has no "reply"'),
        ('{"reply": "x"}', 'line 1: it has no "id"'),
        ('{"id": "a", "reply": "x", "reply": "y"}', "one key twice"),
        ('{"id": "a", "reply": ["x", "y"]}', "the reply is a list"),
        (f"[{A},\n{B}", "cut off"),
        ('{"id": "a", "reply": "x", "cost": "$1"}', 'line 1: cost is "\\$1"'),
        ('{"id": "a", "reply": "x", "output_tokens": -1}', "output_tokens is"),
        ('{"id": "a", "reply": ' + "[" * 100_000, "nested too deeply"),
        ("7\n", "line 1: it is not a JSON object"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals_name_the_cause(tmp_path, text, reason):
    with pytest.raises(UsageError, match=reason):
        read(tmp_path, text)


def test_files_that_cannot_be_opened(tmp_path):
    with pytest.raises(UsageError, match="line 2, is not UTF-8"):
        read(tmp_path, f"{B}\n{A}", encoding="cp1252")
    with pytest.raises(UsageError, match="Cannot read"):
        read_text(tmp_path)
    (tmp_path / "big").write_text("x" * 1_000_001)
    with pytest.raises(UsageError, match="limit of 1 MB"):
        read_text(tmp_path / "big", 1)


def test_score_keeps_what_a_reply_took(cli):
    first, second = cli("items", "--limit", 2).lines
    took = {"input_tokens": 500, "output_tokens": 90, "reasoning_tokens": 70, "cost": 0.25, "latency": 1.5}
    rows = [
        {"id": first["id"], "reply": "No idea.", **took, "tries": 3, "reasoning": "Hm."},
        {"id": second["id"], "reply": "No idea.", "cost": float("nan"), "latency": "NA"},
    ]
    Path("replies.json").write_text(json.dumps(rows))
    assert cli("score", "replies.json", "--limit", 2, "--out", "run").code == 0
    full, bare = map(json.loads, Path("run/replies.jsonl").read_text().splitlines())
    assert full.items() >= (took | {"tries": 3, "reasoning": "Hm."}).items()
    assert bare.get("cost") is None


def test_a_suite_is_imported_in_parts_as_one_run_for_each_of_its_own(cli):
    items = syllobench.make_items(suite="quick")
    rows = [{"id": item.id, "reply": item.correct_reply()} for item in items]
    Path("first.json").write_text(json.dumps(rows[::2]))
    Path("rest.json").write_text(json.dumps(rows[1::2]))
    first = cli("score", "first.json", "--suite", "quick", "--out", "mine")
    assert first.code == 3 and "Import the rest with --out mine." in first.said
    result = syllobench.score("rest.json", suite="quick", out="mine")
    assert (result.suite, result.items, result.explained_accuracy) == ("quick-1", len(items), 1)
    assert len(result.folders) == len({item.tags["part"] for item in items})
