import json
from pathlib import Path

from tests.server import prompt_of, solved


def write(name, replies):
    Path(name).write_text("".join(json.dumps({"id": key, "reply": text}) + "\n" for key, text in replies))


def test_replies_can_be_imported_in_parts(cli):
    replies = [(item["id"], solved(prompt_of(item))) for item in cli("items", "--limit", 10).lines]
    write("first.jsonl", replies[:6])
    write("second.jsonl", replies[4:])
    assert cli("score", "first.jsonl", "--limit", 10, "--out", "run").code == 3
    assert cli("score", "second.jsonl", "--limit", 10, "--out", "run").code == 0
    write("other.jsonl", [(replies[0][0], "Changed my mind.")])
    assert "another reply" in cli("score", "other.jsonl", "--limit", 10, "--out", "run").err
    assert cli("report", "run", "--by", "run", "--format", "json").json[0]["right_explained"] == 10


def test_replies_to_other_items_are_refused_before_anything_is_written(cli):
    key = cli("items", "--seed", 5).lines[0]["id"]
    for replies, options, said in [
        ([(key, "a")], [], "line 1"),
        ([(key, "a")], ["--seed", 5, "--task", "validity"], "not one of these items"),
        ([(key, "a"), (key, "b")], ["--seed", 5], "line 2: a second"),
    ]:
        write("replies.jsonl", replies)
        result = cli("score", "replies.jsonl", "--out", "run", *options)
        assert result.code == 2 and said in result.err and not Path("run").exists()


def test_replies_that_are_imported_under_a_condition_keep_its_name(cli):
    Path("study.toml").write_text("limit = 2\n[conditions.low]\n[conditions.high]\ntemperature = 1\n")
    write("replies.jsonl", [(item["id"], "No idea.") for item in cli("items", "--limit", 2).lines])
    for name in ("high", "low"):
        cli("score", "replies.jsonl", "--config", "study.toml", "--condition", name, "--out", f"all/{name}")
    assert [row["condition"] for row in cli("report", "all", "--by", "run", "--format", "json").json] == [
        "low",
        "high",
    ]
