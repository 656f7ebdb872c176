"""The reply format. A task states it once, as a model that reads replies, writes them and gives the schema."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, get_args

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from ..evidence import Evidence, Terms
from ..logic import Fault
from .problem import Problem

_Validate = Callable[[object], Any]


class Claim(NamedTuple):
    """An answer in the kernel's types."""

    decision: str
    explanations: Mapping[str, Any] = {}
    """By field. One that is not in the form asked for is a `Fault`."""


class Answer(BaseModel):
    """Subclass it with a `decision`, usually a `Literal`, and a field for each kind of explanation."""

    model_config = ConfigDict(defer_build=True)
    decision: str

    @classmethod
    @cache
    def literals(cls) -> tuple[str, ...]:
        return get_args(cls.model_fields["decision"].annotation)

    @classmethod
    def choices(cls, problem: Problem) -> Sequence[str]:
        """The decisions that can be given."""
        return cls.literals()

    @classmethod
    def meaning(cls, written: str, problem: Problem) -> str | None:
        """The choice that a reply's lower-cased words stand for."""
        return _spellings(cls).get(written.rstrip("."))

    @classmethod
    @cache
    def evidence(cls) -> dict[str, Evidence[Any]]:
        """Each field that holds an explanation, with its kind."""
        fields = cls.model_fields.items()
        return {name: kind for name, field in fields for kind in field.metadata if isinstance(kind, Evidence)}

    @classmethod
    def read(cls, decision: str, stated: Mapping[str, Any] | None, problem: Problem) -> Claim:
        """`stated` is None for an object that is not JSON."""
        if stated is None:
            fault = Fault("malformed", "The explanation is not valid JSON.")
            return Claim(decision, dict.fromkeys(cls.evidence(), fault))
        terms = Terms(problem.statements)
        explanations: dict[str, Any] = {}
        for name, kind, validate in _readers(cls):
            part = stated.get(name)
            if part == []:
                explanations[name] = ()
            elif part is not None:
                try:
                    explanations[name] = kind.read(_validated(part, validate), terms)
                except ValidationError as error:
                    explanations[name] = _malformed(name, error)
        return Claim(decision, explanations)

    @classmethod
    def write(cls, claim: Claim, fields: Sequence[str]) -> str:
        """A reply with the fields that were asked for, and the decision last."""
        kinds, given = cls.evidence(), claim.explanations
        parts = {name: kinds[name].write(given.get(name, ())) for name in fields}
        return json.dumps({**parts, "decision": claim.decision})

    @classmethod
    def strict_schema(cls, fields: Sequence[str], problem: Problem) -> dict[str, Any]:
        """Bare enough for every server's strict mode. Keys are generated in order, so the decision is last."""
        decision = {"type": "string", "enum": list(cls.choices(problem))}
        return _record({name: _properties(cls)[name] for name in fields} | {"decision": decision})


@cache
def _spellings(model: type[Answer]) -> dict[str, str]:
    """Of two choices, "not" the one is the other."""
    choices = model.literals()
    denials = zip(choices, choices[::-1], strict=True) if len(choices) == 2 else ()
    spellings = {one.lower().rstrip("."): one for one in choices}
    return {f"not {one.lower()}": other for one, other in denials} | spellings


@cache
def _readers(model: type[Answer]) -> list[tuple[str, Evidence[Any], _Validate]]:
    """Each explanation is validated alone, so that a broken one leaves the others readable."""
    return [
        (name, kind, TypeAdapter(model.model_fields[name].rebuild_annotation()).validator.validate_python)
        for name, kind in model.evidence().items()
    ]


def _validated(part: object, validate: _Validate) -> Any:
    """Letter case matters nowhere. Trying the reply's own case first keeps its terms as it wrote them."""
    try:
        return validate(part)
    except ValidationError:
        return validate(_lowered(part))


def _lowered(value: object) -> object:
    if isinstance(value, dict):
        return {key.lower(): _lowered(part) for key, part in value.items()}
    if isinstance(value, list):
        return [_lowered(part) for part in value]
    return value.lower() if isinstance(value, str) else value


def _malformed(name: str, error: ValidationError) -> Fault:
    """Names the entry, and the key within it, but not the alternatives of a union that Pydantic tried."""
    first = error.errors(include_url=False, include_input=False)[0]
    within, message = first["loc"], first["msg"]
    keys = [place for place, step in enumerate(within) if isinstance(step, str)]
    steps = within[: keys[0] + 1] if keys else within
    place = [f"entry {step + 1}" if isinstance(step, int) else f'"{step}"' for step in steps]
    at = tuple([step for step in steps if isinstance(step, int)])
    return Fault("malformed", f"""{", ".join([f'In "{name}"', *place])}: {message}.""", at)


@cache
def _properties(model: type[Answer]) -> dict[str, Any]:
    """The model's schema without references, titles, defaults or nulls."""
    schema = model.model_json_schema()

    def bare(part: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in part:
            return bare(schema["$defs"][part["$ref"].rpartition("/")[2]])
        if "anyOf" in part:
            options = [bare(option) for option in part["anyOf"] if option.get("type") != "null"]
            return options[0] if len(options) == 1 else {"anyOf": options}
        if "properties" in part:
            return _record({name: bare(value) for name, value in part["properties"].items()})
        if "items" in part:
            return {"type": "array", "items": bare(part["items"])}
        return {key: part[key] for key in ("type", "enum") if key in part}

    return {name: bare(part) for name, part in schema["properties"].items()}


def _record(fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
