"""What a seed stands for: a model, a server, a study, and what its user does.

Every default is the dullest choice, so a scenario is described by how it differs, and shrunk towards them.
"""

from dataclasses import dataclass, field, fields, replace
from random import Random

USUAL_TOKENS, RAMBLING_TOKENS = 300, 6000
SERVER_LIMIT = 1500
SMALLEST_SORITES = 6  # Terms.

FAULTS = {
    "throttle": "get a 429",
    "overload": "get a 503",
    "error": "get a 500",
    "quick timeout": "are billed, and get a 504 at once",
    "silence": "are billed, and never answered",
    "drop": "lose their connection half way",
    "blanks": "end after thirty blank pieces",
    "gateway": "break half way, and a gateway adds the usage and [DONE]",
}
QUIRKS = {
    "queue": "works on two requests at a time, and queues the rest",
    "busy": "works on two requests at a time, and refuses the rest",
    "open stream": "sends no [DONE], and leaves the connection open",
    "repeating": "repeats all the text so far in each piece of a stream",
    "pending file": "refuses a batch while its file is pending",
}
EXTRAS = {
    "effort": "a reasoning effort, and a reasoning summary in --body",
    "clash": "a reasoning effort, and another in --body",
    "tools": "a function tool in --body, which the model calls",
    "samples": "two samples, and a seed in --body",
    "feedback": "a round of feedback",
    "long prompt": "a system message that brings each prompt to 2,047 tokens",
}
PRICES = {"none": "no price is known", "tier": "the service tier is in no price list"}
EDITS = {
    "add": "a model is added above the others",
    "add elsewhere": "a model on another server is added",
    "mistype": "a mistyped model is added",
    "drop": "the last model is removed",
    "conditions": "the study gains its first conditions",
    "rename": "the models and conditions get other names",
    "reorder": "the models are put in another order",
    "respell": "the study is written in another form",
    "swap": "the first model is replaced by another",
    "move": "the server moves to another port",
    "items": "other items are chosen",
    "cap": "--max-tokens is set to the server's limit",
    "budget": "the budget is doubled",
    "break": "the models lose their ability",
}
EVENTS = {
    "kill": "the process is killed",
    "interrupt": "the user presses Ctrl-C",
    "outage": "every request gets a 503",
    "unreachable": "the servers refuse connections",
    "bad item": "one item keeps getting a 500",
    "no credit": "the credit runs out, as OpenAI says it",
    "usage limit": "the credit runs out, as Anthropic says it",
    "no credits": "the credit runs out, as xAI says it",
    "too large": "every request is too large for the account",
    "retired": "the model is retired",
}


def trait(default, words):
    """`words` is a format for the value, or a table of them."""
    return field(default=default, metadata={"words": words})


@dataclass(frozen=True)
class Model:
    ability: float = trait(1, "explains {:.0%} of its answers")
    seconds: float = trait(2, "takes {} s for a usual reply")
    spread: float = trait(0, "writes log-normal lengths with a sigma of {}")
    rambles: float = trait(0, "rambles for 6,000 tokens on {:.0%} of its tries")
    malformed: float = trait(0, "fails the server's JSON validation on {:.0%} of its tries")


@dataclass(frozen=True)
class Server:
    limited: bool = trait(False, "cuts replies at 1,500 tokens")
    fault: str | None = trait(None, {name: f"30% of tries {words}" for name, words in FAULTS.items()})
    quirk: str | None = trait(None, QUIRKS)


@dataclass(frozen=True)
class Study:
    items: int = trait(1, "{} items")
    item_seed: int = trait(0, "--seed {}")
    models: int = trait(1, "{} models")
    form: str = trait("options", {"list": "a file with model = [...]", "tables": "a file with [[models]]"})
    out: bool = trait(True, "no --out")
    mode: str = trait("live", "--{}")
    api: str = trait("chat", "--api {}")
    cap: int | None = trait(None, "--max-tokens {}")
    budget: int | None = trait(None, "a budget of {} usual replies")
    timeout: int | None = trait(None, "--timeout {}")
    concurrency: int | None = trait(None, "--concurrency {}")
    keep: int | None = trait(None, "--keep {}")
    price: str = trait("given", PRICES)
    extra: str | None = trait(None, EXTRAS)
    secret: str | None = trait(None, "a secret in {} beside the base-url")


@dataclass(frozen=True)
class Step:
    hours: int = trait(0, "{} hours pass")
    edit: str | None = trait(None, EDITS)
    command: str = trait("run", "the command is {}")
    only: int | None = trait(None, "--model picks number {}")
    option: str | None = trait(
        None, {"accept": "--accept", "release": "the last check's run is the --baseline of another folder"}
    )
    event: str | None = trait(None, EVENTS)
    after: int = trait(0, "that happens after {} requests")


@dataclass(frozen=True)
class Scenario:
    seed: int = 0
    model: Model = Model()
    server: Server = Server()
    study: Study = Study()
    steps: tuple[Step, ...] = (Step(),)

    def __str__(self):
        parts = {"The model": self.model, "The server": self.server, "The study": self.study}
        parts |= {f"Step {number}": step for number, step in enumerate(self.steps, 1)}
        lines = [f"{name}: {'; '.join(_traits(part)) or 'as usual'}." for name, part in parts.items()]
        return "\n".join(lines)


def _traits(part):
    for one in fields(part):
        value, words = getattr(part, one.name), one.metadata["words"]
        if value != one.default or one.name == "command":
            yield words[value] if isinstance(words, dict) else words.format(value)


CHECK = Step(command="check")
# Turns of events that chance alone seldom puts in order. Every tenth seed follows one, in its own set-up.
PLOTS = [
    ({"models": 2, "form": "tables", "items": 6, "budget": 6}, [Step(only=1), Step(only=2), Step()]),
    (
        {"mode": "batch", "form": "tables", "items": 12, "budget": 12},
        [Step(event="kill", after=8), Step(edit="add")],
    ),
    ({"models": 2, "form": "tables"}, [Step(edit="mistype"), Step(edit="drop"), Step(edit="conditions")]),
    ({"models": 1, "keep": 1}, [CHECK, CHECK, replace(CHECK, option="release"), CHECK]),
    ({"items": 12}, [CHECK, replace(CHECK, event="bad item"), replace(CHECK, edit="break")]),
    ({"mode": "batch"}, [replace(CHECK, event="kill", after=1), CHECK, CHECK]),
    ({"items": 12, "cap": 600, "budget": 12}, [Step(event="kill", after=5), Step(event="interrupt"), Step()]),
    ({"rambles": 0.4, "limited": True, "items": 12}, [Step(), Step(), Step(edit="cap")]),
    ({"items": 48, "models": 2, "budget": None}, [Step(event="outage", after=40)]),
    ({"items": 48, "models": 1, "budget": 30, "spread": 0, "rambles": 0, "fault": None}, [CHECK]),
    (
        {"models": 1, "budget": 30, "cap": None},
        [Step(command="horizon"), Step(command="horizon", edit="budget")],
    ),
]


class _Dice(Random):
    def some(self, **odds):
        """Each trait is a chance and its choices. Most stay dull, so that the others get to matter."""
        return {name: self.choice(choices) for name, (odd, choices) in odds.items() if self.random() < odd}


def scenario_of(seed):
    dice = _Dice(seed)
    command = dice.choices(["run", "check", "horizon"], [12, 7, 1])[0]
    traits = dice.some(
        ability=(0.6, [0.6, 0.9]),
        seconds=(0.2, [0.3, 10]),
        spread=(0.4, [0.5, 1]),
        rambles=(0.3, [0.15, 0.4]),
        malformed=(0.07, [0.3]),
    )
    traits |= dice.some(limited=(0.3, [True]), fault=(0.35, list(FAULTS)), quirk=(0.2, list(QUIRKS)))
    traits |= dice.some(
        items=(1, [2, 3, 4, 4, 6, 6, 8, 12]),
        item_seed=(0.5, [1, 2]),
        models=(0.25, [2]),
        form=(0.7, ["list", "tables", "tables"]),
        out=(0.4, [False]),
        mode=(0.55, ["stream", "batch"]),
        api=(0.25, ["responses"]),
        cap=(0.35, [600, 2500]),
        budget=(0.35, [3, 6, 12, 10_000]),
        timeout=(0.2, [30]),
        concurrency=(0.25, [1, 3, 64]),
        keep=(0.5, [1]),
        price=(0.06, list(PRICES)),
        extra=(0.25, list(EXTRAS)),
        secret=(0.3, ["api-key-env", "header", "body"]),
    )
    steps = [_step(dice, command, first=not number) for number in range(dice.choice([1, 2, 2, 3, 3, 4]))]
    if dice.random() < 0.04:  # Some promises speak only of larger runs.
        traits |= {"items": 48, "models": 1} | dice.some(budget=(0.6, [30]))
        steps = steps[:2]
    if seed % 10 == 8:
        given, steps = dice.choice(PLOTS)
        traits |= given
    parts = [_part(kind, traits) for kind in (Model, Server, Study)]
    return coherent(Scenario(seed, *parts, tuple(steps)))


def _part(kind, traits):
    return kind(**{one.name: traits[one.name] for one in fields(kind) if one.name in traits})


def _step(dice, command, first):
    traits = {"command": command} | dice.some(
        command=(0.06, ["run", "check"]),
        only=(0.12, [1, 2]),
        event=(0.35, [*EVENTS, "kill", "kill", "kill", "interrupt", "bad item"]),
    )
    if "event" in traits:
        traits["after"] = dice.choice([0, 1, 2, 3, 5, 8])
    if not first:
        traits |= dice.some(hours=(0.12, [2, 24]), edit=(0.6, list(EDITS)))
    if not first and traits["command"] == "check":
        traits |= dice.some(option=(0.3, ["accept", "release"]))
    return Step(**traits)


def coherent(scenario):
    """Leaves out what the product rightly refuses, and set-ups in which no client could finish."""
    model, server, study = scenario.model, scenario.server, scenario.study
    if any(step.command == "horizon" for step in scenario.steps) and study.extra in ("samples", "feedback"):
        study = replace(study, extra=None)
    if study.mode == "batch":
        study = replace(study, concurrency=None, price="none" if study.price == "tier" else study.price)
    if server.quirk == "queue":  # A request that waits its turn is silent.
        model, study = replace(model, seconds=min(2, model.seconds)), replace(study, timeout=None)
    if server.quirk in ("queue", "busy") and server.fault == "silence":
        server = replace(server, fault=None)
    return replace(scenario, model=model, server=server, study=study)
