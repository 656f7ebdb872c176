"""What every self-contained page shares: its templates' settings, its stylesheet and its security policy."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from .text.blocks import show

ASSETS = Path(__file__).parent / "html" / "assets"


def templates_in(folder: Path) -> Environment:
    templates = Environment(
        loader=FileSystemLoader([folder, ASSETS]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["show"] = lambda cell: show(cell, dash="\u2013")
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates


def asset(name: str, folder: Path = ASSETS) -> str:
    return (folder / name).read_text(encoding="utf-8")


def policy(style: str, script: str | None = None) -> str:
    """Names the page's own style and script by digest, so nothing else can run."""
    allowed = "".join(
        f"{kind}-src 'sha256-{b64encode(sha256(inline.encode()).digest()).decode()}'; "
        for kind, inline in (("style", style), ("script", script))
        if inline
    )
    return f"default-src 'none'; {allowed}img-src data:; base-uri 'none'; form-action 'none'"
