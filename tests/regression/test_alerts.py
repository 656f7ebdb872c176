import json

import pytest
from aiohttp import web

from syllobench.regression.alerts import body_of, formats_for
from syllobench.regression.result import CheckResult
from syllobench.study.settings import WEBHOOK_FORMATS
from tests.regression.checking import SMALL, first
from tests.server import Server, error, unexplained


def slack(body):
    return body.get("text")


def discord(body):
    return len(body.get("content", "")) <= 2000 and body.get("content")


def google_chat(body):
    return body.keys() == {"text"} and body["text"]


def teams(body):
    if body.get("type") != "message":
        return None
    (attachment,) = body["attachments"]
    assert attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
    assert attachment["content"]["type"] == "AdaptiveCard"
    return "\n".join(block["text"] for block in attachment["content"]["body"])


PATHS = {
    slack: "/services/T01/B02/key",
    discord: "/api/webhooks/123/key",
    google_chat: "/v1/spaces/AAA/messages?key=k",
    teams: "/workflows/abc/triggers/manual/paths/invoke?sig=k",
}


class Chat(Server):
    """Also a chat service, which refuses a body that `read` finds no message in."""

    def __init__(self):
        super().__init__()
        self.read, self.posts, self.shown = slack, 0, []
        self.app.router.add_post("/{path:.*}", self._post)

    async def _post(self, request):
        self.posts += 1
        if text := self.read(await request.json()):
            self.shown.append(text)
        return web.Response(status=204 if text else 400)


@pytest.fixture
def server_class():
    return Chat


@pytest.mark.parametrize("service", PATHS)
def test_each_service_is_known_by_its_path_or_found_by_trial(cli, server, service):
    server.read = service
    cli(*SMALL, "--webhook", server.root + PATHS[service])
    assert server.posts == len(server.shown) == 1
    first(server, 12, unexplained)
    server.version = "m-2"
    result = cli(*SMALL, "--webhook", f"{server.root}/relay")
    assert "webhook" not in result.err and server.shown[1:] == [
        "syllobench, m: Regression: explained accuracy fell from 100.0% to 25.0% (75.0 points). "
        "The server's model version changed from m-1 to m-2."
    ]


def test_a_format_can_be_named(cli, server):
    server.read = teams
    cli(*SMALL, "--webhook", server.root + PATHS[discord], "--webhook-format", "teams")
    assert server.posts == len(server.shown) == 1


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/services/T1/B2/key", "slack"),
        ("/triggers/T1/2/key", "json"),
        ("/api/v10/webhooks/1/key", "discord"),
        ("/api/webhooks/1/key/slack", "slack"),
        ("/webhookb2/a/IncomingWebhook/b/c", "teams"),
        ("/direct/workflows/a/triggers/manual/paths/invoke/", "teams"),
        ("/api/webhooks/syllobench", "json"),
    ],
)  # fmt: skip
def test_the_shapes_of_addresses(path, name):
    assert formats_for(path)[0] == name


@pytest.mark.parametrize("name", WEBHOOK_FORMATS)
def test_a_servers_text_pings_nobody_and_the_worst_comes_first(name):
    noisy = CheckResult("error", "<!channel> <users/all> @everyone " + "\U0001f600" * 5000)
    body = body_of([CheckResult("pass", "Fine."), noisy], name)
    text = teams(body) or discord(body) or slack(body)
    assert (
        text.startswith("syllobench, check:")
        and "channel" in text.splitlines()[0]
        and not set("<@") & set(text)
    )
    assert name == "json" or len(json.dumps(body)) < 28_000


@pytest.mark.parametrize(
    ("notify", "statuses"),
    [
        ("failure", ["regression", "regression", "incomplete"]),
        ("change", ["baseline", "regression", "pass", "pass", "incomplete"]),
    ],
)
def test_when_to_notify(cli, server, notify, statuses):
    nights = [(0, None, "m-1")] * 2 + [(12, unexplained, "m-1")] * 2 + [(0, None, "m-1")]
    nights += [(0, None, "m-2")] * 2 + [(1, lambda prompt: error(500), "m-2")]
    for count, how, server.version in nights:
        first(server, count, how)
        cli(*SMALL, "--retries", 0, "--webhook", f"{server.root}/hook/secret-path", "--notify", notify)
    assert [hook["status"] for hook in server.hooks] == statuses
    assert notify == "failure" or "version changed from m-1 to m-2" in server.hooks[3]["text"]


def test_a_change_that_was_not_heard_is_posted_again(cli, server):
    for server.read in (lambda body: None, slack, slack):
        cli(*SMALL, "--webhook", server.root + PATHS[slack], "--notify", "change")
    assert len(server.shown) == 1


def test_a_password_in_the_webhook_works_and_stays_secret(cli, server):
    result = cli(*SMALL, "--webhook", server.root.replace("//", "//me:hunter2@") + PATHS[slack])
    assert result.code == 0 and len(server.shown) == 1 and "hunter2" not in result.said


@pytest.mark.parametrize("scheme", ["socks5", "ftp"])
def test_a_proxy_that_cannot_be_used_is_found_before_paying(cli, server, monkeypatch, scheme):
    monkeypatch.setenv("ALL_PROXY", server.root.replace("http://", f"{scheme}://me:hunter2@"))
    result = cli(*SMALL, "--webhook", server.root + PATHS[slack])
    assert result.code == 2 and len(result.err.splitlines()) == 1 and "hunter2" not in result.err
    assert not server.bodies


def test_a_host_in_no_proxy_is_reached_directly(cli, server, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", server.root.replace("http", "socks5"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert cli(*SMALL, "--webhook", server.root + PATHS[slack]).code == 0 and len(server.shown) == 1
