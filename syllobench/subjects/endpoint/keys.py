"""Which credentials a host is sent, and through which proxy. A key goes only where the user meant it to."""

import os
import re
from base64 import b64encode
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

from ...errors import UsageError
from ..endpoint_options import EndpointOptions, server_of

_OPENAI = re.compile(r"(.+\.)?api\.openai\.com")
_USUAL_VARIABLES = {
    r"(.+\.)?openrouter\.ai": "OPENROUTER_API_KEY",
    r".+\.(openai|cognitiveservices|services\.ai)\.azure\.com": "AZURE_OPENAI_API_KEY",
    r"api\.anthropic\.com": "ANTHROPIC_API_KEY",
    r"generativelanguage\.googleapis\.com": "GEMINI_API_KEY",
}
_OPENAI_IDS = {"Openai-Organization": "OPENAI_ORG_ID", "Openai-Project": "OPENAI_PROJECT_ID"}


class Credentials(NamedTuple):
    headers: dict[str, str]
    secrets: list[str]
    advice: str
    """For when the server refuses them."""


def credentials_for(access: EndpointOptions) -> Credentials:
    url, own = urlsplit(access.url()), access.extra_headers()
    host = (url.hostname or "") if url.scheme == "https" else ""
    usual = [name for pattern, name in _USUAL_VARIABLES.items() if re.fullmatch(pattern, host)]
    needs_key = bool(usual or _OPENAI.fullmatch(host))
    in_environment = server_of(access.url()) == server_of(os.environ.get("OPENAI_BASE_URL", ""))
    as_openai = _OPENAI.fullmatch(host) or in_environment
    if as_openai:
        usual.append("OPENAI_API_KEY")
    variables = [access.api_key_env] if access.api_key_env else usual
    variable = next((name for name in variables if os.environ.get(name, "").strip()), None)

    headers = _openai_headers() if as_openai else {}
    if url.username or url.password:
        if access.api_key_env:
            raise UsageError("Give either --api-key-env or a password in --base-url: they use one header.")
        login = f"{unquote(url.username or '')}:{unquote(url.password or '')}"
        headers["Authorization"] = f"Basic {b64encode(login.encode()).decode()}"
        advice = "Check the name and password in --base-url."
    elif variable:
        headers["Authorization"] = f"Bearer {_header_value(variable)}"
        advice = f"Set {variable} to a key that this server accepts."
    elif access.api_key_env:
        # The name is not repeated, since people paste the key itself here.
        raise UsageError("--api-key-env takes the name of an environment variable, and that one is not set.")
    else:
        advice = _how_to_give_a_key(variables)
        if needs_key and not {"Authorization", "Api-Key"} & own.keys():
            raise UsageError(
                f"{host} needs a key. {advice} For a local server pass --base-url; "
                "to try syllobench with neither, pass --model builtin/copy."
            )
    headers |= own
    secrets = [value.rpartition(" ")[2] for value in headers.values()]
    # A header can hold several, as a cookie does, and a server may repeat the URL as it was sent.
    secrets += re.findall(r"[^\s;,=\"&]{12,}", " ".join([*headers.values(), url.query]))
    secrets += [unquote(url.password or ""), *(value for _, value in parse_qsl(url.query))]
    return Credentials(headers, secrets, advice)


def proxy_for(url: str) -> str | None:
    parts, proxies = urlsplit(url), getproxies()
    name = parts.scheme if parts.scheme in proxies else "all"
    if name not in proxies or proxy_bypass(parts.netloc.rpartition("@")[2]):
        return None
    proxy = proxies[name] if "://" in proxies[name] else f"http://{proxies[name]}"
    if server_of(proxy):
        return proxy
    raise UsageError(
        f"{name.upper()}_PROXY is not the URL of an HTTP proxy, the only kind that syllobench can use. "
        f"Set {parts.scheme.upper()}_PROXY to one, or add {parts.hostname} to NO_PROXY."
    )


def _how_to_give_a_key(variables: list[str]) -> str:
    if "OPENAI_API_KEY" in variables or not os.environ.get("OPENAI_API_KEY"):
        usual = f"Set {variables[0]}, or name another" if variables else "Name the key's"
        return f"{usual} variable with --api-key-env NAME."
    return "".join(f"Set {name}. " for name in variables) + (
        "OPENAI_API_KEY goes only to OpenAI or the host in OPENAI_BASE_URL. To send it here, add "
        "--api-key-env OPENAI_API_KEY, or name another variable."
    )


def _openai_headers() -> dict[str, str]:
    """What the OpenAI SDK takes from the environment."""
    lines = [line for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines() if ":" in line]
    ids = {header: _header_value(name) for header, name in _OPENAI_IDS.items() if os.environ.get(name)}
    return ids | EndpointOptions(headers=tuple(lines)).extra_headers()


def _header_value(variable: str) -> str:
    if not re.fullmatch(r"[!-~]*", value := os.environ[variable].strip()):
        raise UsageError(f"{variable} holds a space or a character that no key has. Copy it again.")
    return value
