"""Hosted endpoints are checked below the command line, so that no mistake here can send a request."""

import json
import socket
from base64 import b64encode
from pathlib import Path

import pytest

from syllobench import UsageError
from syllobench.subjects.endpoint import transport
from syllobench.subjects.endpoint.keys import credentials_for
from syllobench.subjects.endpoint_options import OPENAI_URL, EndpointOptions
from tests.server import Server, error

RUN = ("run", "--model", "m", "--limit", 2)
AZURE = "https://name.openai.azure.com/openai/v1"


@pytest.fixture
def account(monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID", "ADMIN_KEY"):
        monkeypatch.setenv(f"OPENAI_{name}", f"mine-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: mine-team")
    monkeypatch.setenv("OPENROUTER_API_KEY", "router-key")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "claude-key")
    monkeypatch.setenv("GEMINI_API_KEY", "gemini-key")
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-key")


@pytest.fixture
def other():
    with Server() as running:
        yield running


def kept(*results):
    files = [path.read_text() for path in Path("reports").glob("*/*")]
    return "".join([*(result.said for result in results), *files])


def test_the_host_in_the_environment_gets_the_key_and_ids(cli, server, account):
    assert cli(*RUN).code == 0
    sent = [server.headers[0][name] for name in ("Authorization", "OpenAI-Organization", "X-Team")]
    assert sent == ["Bearer mine-API_KEY", "mine-ORG_ID", "mine-team"]


@pytest.mark.parametrize("options", [(), ("--header", "api-key: theirs"), ("--stream",)])
def test_another_host_gets_nothing_of_openai(cli, server, other, account, options):
    assert cli(*RUN, "--base-url", other.url, *options).code == 0
    assert "mine" not in str([dict(headers) for headers in other.headers])


def test_the_refusal_names_the_flag_that_mends_it(cli, server, other, account):
    other.behave = lambda body: None if "Authorization" in other.headers[-1] else error(401)
    result = cli(*RUN, "--base-url", other.url)
    assert result.code == 2 and "--api-key-env OPENAI_API_KEY" in result.said
    assert cli(*RUN, "--base-url", other.url, "--api-key-env", "OPENAI_API_KEY").code == 0
    assert [value for value in other.headers[-1].values() if "mine" in value] == ["Bearer mine-API_KEY"]


def test_a_key_given_in_place_of_its_variable_is_not_repeated(cli, server):
    result = cli(*RUN, "--api-key-env", "sk-pasted")
    assert result.code == 2 and "not set" in result.err and "sk-pasted" not in result.said
    assert not server.bodies


@pytest.mark.parametrize(
    ("url", "key"),
    [
        (OPENAI_URL, "mine-API_KEY"),
        ("https://eu.api.openai.com/v1", "mine-API_KEY"),
        ("https://openrouter.ai/api/v1", "router-key"),
        (AZURE, "azure-key"),
        ("https://api.anthropic.com/v1/", "claude-key"),
        ("https://generativelanguage.googleapis.com/v1beta/openai/", "gemini-key"),
        ("http://api.openai.com/v1", None),
        ("https://api.openai.com.example/v1", None),
        ("https://notopenrouter.ai/v1", None),
    ],
)
def test_each_host_has_its_own_variable(account, url, key):
    headers = credentials_for(EndpointOptions(base_url=url)).headers
    assert headers.get("Authorization") == (key and f"Bearer {key}")
    assert ("Openai-Project" in headers) == (key == "mine-API_KEY")


@pytest.mark.parametrize(("url", "said"), [(OPENAI_URL, "OPENAI_API_KEY"), (AZURE, "AZURE_OPENAI_API_KEY")])
def test_a_hosted_endpoint_needs_a_key(monkeypatch, url, said):
    monkeypatch.delenv(said, raising=False)
    with pytest.raises(UsageError, match=f"Set {said}"):
        credentials_for(EndpointOptions(base_url=url))


def test_a_password_in_the_url_is_sent_and_not_kept(cli, server, account):
    result = cli(*RUN, "--base-url", server.url.replace("//", "//me:p%40ssword@"))
    assert result.code == 0 and "ssword" not in kept(result)
    assert server.headers[0]["Authorization"] == f"Basic {b64encode(b'me:p@ssword').decode()}"


@pytest.mark.parametrize("proxy", ["socks5://me:password@{}", "http://{}x"])
def test_an_unusable_proxy_is_refused_unless_it_is_bypassed(cli, server, other, monkeypatch, proxy):
    monkeypatch.setenv("ALL_PROXY", proxy.format(other.root.removeprefix("http://")))
    result = cli(*RUN)
    assert result.code == 2 and result.err.count("\n") == 1 and "password" not in result.err
    assert not server.bodies and not Path("reports").exists()
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert cli(*RUN).code == 0


def test_an_http_proxy_carries_the_requests(cli, server, other, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", other.root.replace("//", "//me:word@"))
    assert cli(*RUN).code == 0 and not server.bodies
    assert other.headers[0]["Proxy-Authorization"] == f"Basic {b64encode(b'me:word').decode()}"


def test_connections_are_kept_alive(cli, server, monkeypatch):
    make, options = transport.kept_alive, []

    def watched(address):
        made = make(address)
        options.append(made.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE))
        return made

    monkeypatch.setattr(transport, "kept_alive", watched)
    assert cli(*RUN).code == 0 and options and all(options)


@pytest.mark.parametrize(
    "field",
    [
        "accessToken=s3cr3t",
        "auth-token=s3cr3t",
        'fallbacks=[{"api_key": "s3cr3t"}]',
        "anything=s3cr3t",
        'extra={"x": ["s3cr3t"]}',
        "account=73737373",
    ],
)
def test_no_body_secret_is_kept_whatever_its_name(cli, server, field):
    server.behave = lambda body: error(400, f"Bad: {json.dumps(list(body.values())[-1])}")
    command = (*RUN, "--body", field, "--body", "top_p=0.9")
    results = [cli(*command, "--dry-run"), cli(*command)]
    server.behave = lambda body: None
    text = kept(*results, cli(*command), cli("report"))
    assert "s3cr3t" not in text and "73737373" not in text and "top_p=0.9" in text
    assert "hidden" not in str(server.bodies[-1])


def test_hidden_values_still_keep_runs_apart_and_a_new_credential_does_not(cli, server):
    def run(mode, key):
        return cli(*RUN, "--body", f"mode={mode}", "--body", f"api_key={key}", "--out", "run")

    assert [run("a", "old").code, run("a", "new").code, run("b", "old").code] == [0, 0, 2]


def test_a_run_that_stored_a_value_in_the_clear_still_resumes(cli, server):
    command = (*RUN, "--body", "mode=plain", "--out", "run")
    cli(*command)
    manifest = json.loads(Path("run/run.json").read_text())
    manifest["format"], manifest["sampling"]["body"] = 2, ['mode="plain"']
    Path("run/run.json").write_text(json.dumps(manifest))
    assert "nothing to ask" in cli(*command).err


def test_a_placeholder_is_never_sent(cli, server):
    assert cli(*RUN, "--body", 'api_key="[hidden]"').code == 2 and not server.bodies


def test_each_part_of_an_echoed_header_is_hidden(cli, server):
    server.behave = lambda body: error(401, f"Bad cookie {server.headers[-1]['Cookie']}")
    result = cli(*RUN, "--header", "Cookie: session=mine-1234567890; theme=dark")
    assert "Bad cookie" in result.said and "mine" not in kept(result)
