"""The user's side: a study as it stands after each edit, and the command line and file that spell it."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from .provider import MISTYPED, PRICE, USUAL_BILL
from .scenario import SERVER_LIMIT, Study

SECRET = "sk-for-the-first-server-alone"
KEY_VARIABLE = "SIMULATED_KEY"
_SECRETS = {"api-key-env": KEY_VARIABLE, "header": [f"X-Key: {SECRET}"], "body": [f"api_key={SECRET}"]}
_NEXT_FORM = {"options": "list", "list": "tables", "tables": "list"}
_WARM = 0.5


class Job(NamedTuple):
    """What a run asks, and whom."""

    command: str
    url: str
    model: str
    temperature: float | None
    cap: int | None
    item_seed: int

    @property
    def who(self):
        return self.url, self.model, self.temperature


@dataclass(frozen=True)
class User:
    study: Study
    url: str
    """The server named at the top, which the secret is for."""
    models: tuple[tuple[str, str | None], ...]
    """Each with its own server, if it has one."""
    conditions: bool = False
    renamed: bool = False

    @classmethod
    def of(cls, study, url):
        return cls(study, url, tuple((_model_name(study, number), None) for number in range(study.models)))

    def edited(self, edit, number, new_url):
        study, models, new = self.study, self.models, _model_name(self.study, number + 2)
        tables = replace(study, form="tables")
        changes = {
            "add": {"models": ((new, None), *models)},
            "add elsewhere": {"models": (*models, (new, new_url)), "study": tables},
            "mistype": {"models": tuple(dict.fromkeys([*models, (MISTYPED, None)]))},
            "drop": {"models": models[:-1] or models},
            "conditions": {"conditions": True},
            "rename": {"renamed": not self.renamed, "study": tables},
            "reorder": {"models": models[::-1]},
            "respell": {"study": replace(study, form=_NEXT_FORM[study.form])},
            "swap": {"models": ((new, None), *models[1:])},
            "move": {"url": new_url},
            "items": {"study": replace(study, item_seed=study.item_seed + 1)},
            "cap": {"study": replace(study, cap=SERVER_LIMIT)},
            "budget": {"study": replace(study, budget=study.budget and 2 * study.budget)},
        }
        return replace(self, **changes.get(edit, {}))

    @property
    def budget(self):
        """In dollars."""
        if self.study.budget:
            return round(self.study.budget * USUAL_BILL * (0.5 if self.study.mode == "batch" else 1), 2)
        return None

    def picked(self, only):
        return [self.models[(only - 1) % len(self.models)]] if only else self.models

    def jobs(self, command, only=None):
        return [
            Job(command, url or self.url, model, temperature, self.study.cap, self.study.item_seed)
            for model, url in self.picked(only)
            for temperature in ([None, _WARM] if self.conditions else [None])
        ]

    def arguments(self, step):
        """Writes the study's file, if it has one."""
        settings, form = self._settings(step.command), self.study.form
        if any(url for _, url in self.models):
            form = "tables"
        picked = [model for model, _ in self.picked(step.only)]
        if form == "options" and not self.conditions:
            return [step.command, *_options(settings | {"model": picked})]
        lines = _toml(settings)
        if form == "tables":
            for model, url in self.models:
                name = f"the-{model}" if self.renamed else None
                lines += ["[[models]]", *_toml({"model": model, "base-url": url, "name": name})]
                if url:  # What is at the top is for the server there.
                    lines += _toml({"body": [one for one in settings["body"] if SECRET not in one]})
        else:
            lines += _toml({"model": [model for model, _ in self.models]})
        if self.conditions:
            plain, warm = ("cold", "hot") if self.renamed else ("plain", "warm")
            lines += [f"[conditions.{plain}]", f"[conditions.{warm}]", f"temperature = {_WARM}"]
        Path("study.toml").write_text("\n".join(lines))
        return [step.command, "--config", "study.toml", *_options({"model": picked if step.only else None})]

    def _settings(self, command):
        study = self.study
        settings = {
            "base-url": self.url,
            "limit": 16 if command == "horizon" else study.items,
            "surface": None if command == "horizon" else "random",
            "seed": study.item_seed,
            "api": study.api,
            "stream": study.mode == "stream" or None,
            "batch": study.mode == "batch" or None,
            "max-tokens": study.cap,
            "budget": self.budget,
            "timeout": study.timeout,
            "concurrency": study.concurrency,
            "price": "{},{}".format(*PRICE) if study.price == "given" else None,
            "keep": study.keep if command == "check" else None,
            "body": ["service_tier=ultrafast"] if study.price == "tier" else [],
        }
        secret = {study.secret: _SECRETS[study.secret]} if study.secret else {}
        for more in (_extra(study), secret):
            settings |= more | {"body": settings["body"] + more.get("body", [])}
        return settings


def _model_name(study, number):
    if study.price == "tier":  # Names that the price list knows.
        return ["gpt-5", "gpt-5-mini", "gpt-5-nano", "gpt-4.1", "gpt-4.1-mini", "gpt-4o"][number]
    return f"m{number + 1}"


def _extra(study):
    other_effort = 'reasoning={"effort": "low"}' if study.api == "responses" else "reasoning_effort=low"
    extras = {
        "effort": {"reasoning-effort": "high", "body": ['reasoning={"summary": "auto"}']},
        "clash": {"reasoning-effort": "high", "body": [other_effort]},
        "tools": {"body": ['tools=[{"type": "function", "function": {"name": "look_up"}}]']},
        "samples": {"samples": 2, "body": ["seed=42"]},
        "feedback": {"feedback": 1},
        "long prompt": {"system": "Take great care over it. " * 256},
    }
    return extras.get(study.extra, {})


def _toml(settings):
    return [f"{name} = {json.dumps(value)}" for name, value in settings.items() if value not in (None, [])]


def _options(settings):
    words = []
    for name, value in settings.items():
        if value is True:
            words.append(f"--{name}")
        elif value is not None:
            for one in value if isinstance(value, list) else [value]:
                words += [f"--{name}", str(one)]
    return words
