"""Runs that release 0.1.0 made of a scripted server's replies, and in scored.json what it reported of them."""

import json
import shutil
from pathlib import Path

import pytest

from tests.endpoint.test_batch import BatchServer

STORED = Path(__file__).parent / "format1"
SCORED = json.loads((STORED / "scored.json").read_text())
FINISHED = [name for name in SCORED if name != "batch"]


@pytest.fixture
def server_class():
    return BatchServer


@pytest.fixture(autouse=True)
def _copied(_isolated, server):
    shutil.copytree(STORED, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("sample"))
    for path in Path().glob("*/run.json"):
        path.write_text(path.read_text().replace("http://127.0.0.1:8000/v1", server.url))


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def run(cli, name, out):
    return cli("run", "--model", "m", *SCORED[name]["options"].split(), "--out", out)


@pytest.mark.parametrize("name", SCORED)
def test_scores_are_as_they_were(cli, name):
    items = cli("report", name, "--items", "--format", "json").json
    fields = ("id", "outcome", "fault", "answer", "hard", "length", "belief")
    assert [[item[field] for field in fields] for item in items] == SCORED[name]["items"]
    (row,) = cli("report", name, "--by", "run", "--format", "json").json
    assert {field: row[field] for field in SCORED[name]["scores"]} == {
        field: pytest.approx(value) for field, value in SCORED[name]["scores"].items()
    }


@pytest.mark.parametrize("name", FINISHED)
def test_every_prompt_and_reply_is_shown(cli, name):
    assert cli("report", name, "--format", "html").code == 0
    for item in lines(f"{name}/items.jsonl"):
        shown = "".join(cli("show", item["id"], name).out.replace("|", "").split())
        replies = [reply["text"] for reply in lines(f"{name}/replies.jsonl") if reply["id"] == item["id"]]
        assert all("".join(text.split()) in shown for text in [item["messages"][0]["content"], *replies])


@pytest.mark.parametrize("name", FINISHED)
def test_a_half_finished_run_resumes_with_the_prompts_that_it_stored(cli, server, name):
    log, stored = Path(name, "replies.jsonl"), Path(name, "run.json").read_text()
    kept = log.read_text().splitlines(keepends=True)[:2]
    log.write_text("".join(kept))
    assert run(cli, name, name).code == 0
    prompts = {item["id"]: item["messages"][0]["content"] for item in lines(f"{name}/items.jsonl")}
    first_tries = [body["messages"][0]["content"] for body in server.bodies if len(body["messages"]) == 1]
    answered = {json.loads(line)["id"] for line in kept}
    assert sorted(first_tries) == sorted(prompt for key, prompt in prompts.items() if key not in answered)
    assert log.read_text().startswith("".join(kept)) and Path(name, "run.json").read_text() == stored


@pytest.mark.parametrize("name", [name for name in FINISHED if name != "chain"])
def test_a_new_run_pairs_with_it(cli, name):
    assert run(cli, name, "new").code == 0
    record = cli("compare", name, "new", "--format", "json").json
    assert (record["paired"], record["paired_by"]) == (len(SCORED[name]["items"]), "item")


def test_an_open_batch_is_collected_and_not_paid_for_again(cli, server):
    job = SCORED["batch"]["job"]
    server.batches.append(dict(job))
    server.files[job["input_file_id"]] = [
        {"custom_id": f"{item['id']}~0", "body": {"messages": item["messages"]}}
        for item in lines("batch/items.jsonl")
    ]
    assert run(cli, "batch", "batch").code == 0
    assert (len(server.batches), len(server.bodies)) == (1, 4)
    assert cli("report", "batch", "--format", "json").json[0]["right_explained"] == 4


def test_the_released_sample_scores_as_it_did_but_for_two_replies_that_were_cut_off(cli):
    """A whole run of a real model, SmolLM2-135M-Instruct."""
    (row,) = cli("report", STORED / "sample", "--by", "run", "--format", "json").json
    assert (row["items"], row["right_unexplained"], row["right_explained"], row["unreadable"]) == (
        1024,
        684,
        0,
        117,
    )
