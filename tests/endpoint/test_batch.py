import json
import time
from random import Random

import pytest
from aiohttp import web

from syllobench.subjects.endpoint import batch
from tests.endpoint.helpers import row
from tests.server import USAGE, Server, chat, error


class BatchServer(Server):
    def __init__(self):
        super().__init__()
        self.files, self.batches, self.deleted, self.lost = {}, [], set(), lambda request: False
        self.hold, self.queue_limit, self.most_queued = False, None, 0
        self.ending = lambda number: ("completed", 1)
        self.after_create = lambda: None
        self.file_status = lambda: "processed"
        self.app.router.add_post("/v1/files", self._upload)
        self.app.router.add_get("/v1/files/{id}", self._describe)
        self.app.router.add_get("/v1/files/{id}/content", self._content)
        self.app.router.add_delete("/v1/files/{id}", self._delete)
        self.app.router.add_post("/v1/batches", self._create)
        self.app.router.add_get("/v1/batches", self._list)
        self.app.router.add_get("/v1/batches/{id}", self._retrieve)

    def requests(self, job):
        return self.files[job["input_file_id"]]

    def _store(self, lines):
        self.files[name := f"file-{len(self.files)}"] = lines
        return name

    async def _upload(self, request):
        form = await request.post()
        assert form["purpose"] == "batch"
        with form["file"].file as file:
            name = self._store([json.loads(line) for line in file])
        return web.json_response({"id": name, "status": self.file_status()})

    async def _describe(self, request):
        if self.lost(request):
            return error(404)
        return web.json_response({"id": request.match_info["id"], "status": self.file_status()})

    async def _delete(self, request):
        self.deleted.add(request.match_info["id"])
        return web.json_response({"id": request.match_info["id"], "deleted": True})

    async def _content(self, request):
        if self.lost(request):
            return error(404)
        lines = self.files[request.match_info["id"]]
        return web.Response(text="\n".join(json.dumps(line, ensure_ascii=False) for line in lines))

    async def _create(self, request):
        if self.file_status() == "pending":
            return error(400, "The input file is not in a processed state.", code="invalidPayload")
        job = {**await request.json(), "id": str(len(self.batches)), "status": "in_progress"}
        lines = self.requests(job)
        assert len({line["custom_id"] for line in lines}) == len(lines)
        assert {line["url"] for line in lines} == {job["endpoint"]} and job["completion_window"] == "24h"
        self.batches.append(job)
        queued = sum(len(self.requests(one)) for one in self.batches if one["status"] == "in_progress")
        if self.queue_limit and queued > self.queue_limit:
            job |= {"status": "failed", "errors": {"data": [{"code": "token_limit_exceeded"}]}}
        self.most_queued = max(self.most_queued, queued)
        response = self.after_create()
        return web.json_response(job) if response is None else response

    async def _list(self, request):
        """One to a page, behind somebody else's."""
        listed = [{"id": "other", "metadata": None}, *self.batches]
        start = (
            [job["id"] for job in listed].index(request.query["after"]) + 1 if "after" in request.query else 0
        )
        return web.json_response({"data": listed[start : start + 1], "has_more": start + 1 < len(listed)})

    async def _retrieve(self, request):
        if self.lost(request):
            return error(404)
        job = self.batches[int(request.match_info["id"])]
        if job["status"] == "in_progress" and not self.hold:
            job["status"], share = self.ending(int(job["id"]))
            lines = Random(0).sample(self.requests(job), len(self.requests(job)))
            good, bad = [], []
            for place, line in enumerate(lines):
                result = {
                    "custom_id": line["custom_id"],
                    "response": None,
                    "error": {"code": "batch_expired"},
                }
                if place < share * len(lines):
                    response = await self.respond(line["body"])
                    result |= {
                        "response": {"status_code": response.status, "body": json.loads(response.text)},
                        "error": None,
                    }
                (good if (result["response"] or {}).get("status_code") == 200 else bad).append(result)
            job |= {"output_file_id": good and self._store(good), "error_file_id": bad and self._store(bad)}
        return web.json_response({name: value or None for name, value in job.items()})


@pytest.fixture
def server_class():
    return BatchServer


COMMAND = ("run", "--model", "gpt-5", "--surface", "random", "--limit", 60, "--batch")


def test_a_batch_costs_half(cli, server):
    assert cli(*COMMAND).code == 0
    assert len(server.batches) == 1 and not server.headers
    assert (row(cli)["right_explained"], row(cli)["run_cost"]) == (60, pytest.approx(60 * 0.00225 / 2))


@pytest.mark.parametrize(("limit", "value", "batches"), [("_MAX_LINES", 25, 3), ("_MAX_BYTES", 40_000, 4)])
def test_batches_are_split_at_the_limits(cli, server, monkeypatch, limit, value, batches):
    monkeypatch.setattr(batch, limit, value)
    assert cli(*COMMAND).code == 0
    assert (len(server.batches), len(server.bodies)) == (batches, 60)


def test_waves_stay_under_the_queue_cap(cli, server):
    assert cli(*COMMAND, "--batch-tokens", 14_000).code == 0
    assert server.most_queued <= 21 and len(server.bodies) == 60


def test_a_lower_queue_cap_is_found(cli, virtual):
    virtual.queue_limit = 20
    assert cli(*COMMAND).code == 0 and len(virtual.bodies) == 60


def test_failed_and_expired_items_are_picked_up(cli, virtual):
    virtual.ending = lambda number: [("expired", 0.5), ("completed", 0), ("completed", 1), ("completed", 1)][
        number
    ]
    virtual.behave = lambda body: error(500) if len(virtual.bodies) in (3, 40) else None
    assert cli(*COMMAND).code == 0
    assert row(cli)["right_explained"] == 60 and len(virtual.bodies) == 62


def test_a_lost_answer_to_the_submission_does_not_submit_twice(cli, server):
    server.after_create = lambda: error(504)
    assert cli(*COMMAND).code == 0 and len(server.batches) == 1


@pytest.mark.parametrize("moment", ["submitting", "waiting"])
def test_a_restart_collects_the_batch_even_without_the_flag(cli, server, spawn, moment):
    server.hold = True
    process = spawn(*COMMAND)
    if moment == "submitting":
        server.after_create = process.kill
    else:
        assert "Batch 0" in process.stderr.readline()
        process.kill()
    process.wait()
    server.hold = False
    real_time = time.time
    with pytest.MonkeyPatch.context() as later:
        later.setattr(time, "time", lambda: real_time() + 20 * 3600)
        assert cli(*COMMAND[:-1]).code == 0
    assert (len(server.batches), len(server.bodies), row(cli)["right_explained"]) == (1, 60, 60)


def test_a_cancelled_batch_keeps_its_replies_and_is_not_resubmitted(cli, server):
    server.ending = lambda number: ("cancelled", 0.5)
    assert cli(*COMMAND).code == 3
    assert (len(server.batches), row(cli)["right_explained"]) == (1, 30)


def test_a_batch_of_rejections_is_a_configuration_error(cli, server):
    server.behave = lambda body: error(400, "Bad field")
    result = cli(*COMMAND)
    assert result.code == 2 and "Bad field" in result.err and len(server.batches) == 1


def test_a_budget_holds_in_batches(cli, virtual):
    assert cli(*COMMAND, "--budget", 0.03).code == 3
    assert 0.028 < row(cli)["run_cost"] <= 0.03


def test_the_cap_is_enforced_in_batches_too(cli, server):
    result = cli(*COMMAND, "--max-tokens", 20)
    assert result.code == 2 and "ignores --max-tokens" in result.err and row(cli)["missing"] == 60


def test_a_queue_that_others_have_filled_stops_the_run(cli, virtual):
    virtual.queue_limit = 0.5
    result = cli(*COMMAND)
    assert result.code == 3 and "batch queue is full" in result.err and len(virtual.batches) < 10


def test_a_refused_submission_does_not_tie_the_run_to_batches(cli, server):
    server.after_create = lambda: error(400, "No batches for this model")
    assert cli(*COMMAND).code == 2
    assert cli(*COMMAND[:-1]).code == 0 and len(server.headers) == 60


def test_a_server_without_batches_says_so(cli):
    with Server() as plain:
        result = cli(*COMMAND, "--base-url", plain.url)
    assert result.code == 2 and "no Batch API" in result.err


@pytest.mark.parametrize("where", ["/content", "/batches/0"])
def test_a_stray_404_pays_for_nothing_twice(cli, server, where):
    strays = [True]
    server.lost = lambda request: request.path.endswith(where) and strays and strays.pop()
    assert cli(*COMMAND).code == 0 and (len(server.batches), len(server.bodies), strays) == (1, 60, [])


def test_a_batch_that_the_server_has_forgotten_is_submitted_again(cli, virtual):
    def forget(request):
        virtual.batches[0]["metadata"] = None
        return request.path.endswith("/batches/0")

    virtual.lost = forget
    result = cli(*COMMAND)
    assert result.code == 0 and "no longer knows" in result.err and len(virtual.bodies) == 60


def test_another_option_does_not_leave_a_paid_batch_without_a_word(cli, virtual):
    virtual.lost = lambda request: True
    virtual.after_create = lambda: error(500, headers={"x-should-retry": "false"})
    assert cli(*COMMAND).code == 3
    result = cli(*COMMAND[:-1], "--temperature", 0)
    assert "paid for and not collected" in result.said and "--out reports/" in result.err


def test_a_full_queue_at_submission_makes_smaller_waves(cli, server):
    def refuse_large():
        if len(server.requests(server.batches[-1])) > 35:
            server.batches.pop()
            return error(400, "Enqueued token limit", code="token_limit_exceeded")
        return None

    server.after_create = refuse_large
    assert cli(*COMMAND).code == 0 and len(server.bodies) == 60
    assert server.deleted == set(server.files)


def test_a_refused_cap_field_is_dropped_in_a_batch(cli, server):
    server.behave = lambda body: (
        error(400, "Unsupported parameter: 'max_tokens'") if "max_tokens" in body else None
    )
    assert cli("run", "--model", "deployment", "--limit", 20, "--batch", "--max-tokens", 500).code == 0
    assert len(server.batches) == 2


def test_a_failed_batch_names_its_commonest_error(cli, server):
    server.behave = lambda body: error(400, "Usual") if len(server.bodies) != 1 else error(401, "Rare")
    result = cli(*COMMAND)
    assert result.code == 2 and "Usual" in result.err and "Rare" not in result.err


def test_a_batch_blames_and_bills_as_the_live_path_does(cli, server):
    odd = [
        chat("", finish="length"),
        chat("", finish="error"),
        error(400, "Failed", code="json_validate_failed", usage=USAGE),
    ]
    server.behave = lambda body: odd.pop() if odd else None
    assert cli(*COMMAND).code == 0
    assert (row(cli)["cut_off"], row(cli)["unreadable"], len(server.bodies)) == (1, 2, 61)
    assert row(cli)["run_cost"] == pytest.approx(61 * 0.00225 / 2)


def test_a_batch_price_that_is_not_half_is_the_listed_one(cli, server):
    server.version = "gpt-3.5-turbo-1106"
    cli(*COMMAND)
    assert row(cli)["run_cost"] == pytest.approx(60 * (1000 * 1 + 100 * 2) / 1e6)


def test_a_batch_waits_until_its_file_has_been_checked(cli, virtual, world):
    virtual.file_status = lambda: "pending" if world.now < 200 else "processed"
    assert cli(*COMMAND).code == 0 and len(virtual.batches) == 1


@pytest.mark.parametrize("stuck", ["file", "batch"])
def test_a_batch_that_never_ends_stops_the_command_and_is_collected_later(
    cli, virtual, world, monkeypatch, stuck
):
    monkeypatch.setattr(batch, "_LONGEST_HOURS", 1)
    virtual.hold, virtual.file_status = True, lambda: "pending" if stuck == "file" else "processed"
    assert cli(*COMMAND).code == 3 and world.now < 3700
    virtual.hold, virtual.file_status = False, lambda: "processed"
    assert cli(*COMMAND).code == 0 and (len(virtual.batches), len(virtual.bodies)) == (1, 60)


def test_results_that_are_gone_are_asked_for_again(cli, virtual):
    virtual.lost = lambda request: "/files/file-1" in request.path
    result = cli(*COMMAND)
    assert result.code == 0 and "no longer has the results" in result.err and len(virtual.batches) == 2


def test_results_that_the_server_has_and_will_not_send_are_not_paid_for_again(cli, virtual):
    virtual.lost = lambda request: request.path.endswith("/content")
    assert cli(*COMMAND).code == 3
    virtual.lost = lambda request: False
    assert cli(*COMMAND).code == 0 and len(virtual.batches) == 1
