"""Makes a failing scenario as small and dull as it can be while it still fails in the same way."""

from dataclasses import fields, replace

from .play import play
from .scenario import coherent


def shrink(scenario, rule=None):
    """The rule to keep breaking is by default the first that the scenario breaks."""
    rule = rule or next(iter(play(scenario).broken_rules), None)
    if not rule:
        return scenario

    def fails(simpler):
        return rule in play(simpler).broken_rules

    while smaller := next((one for one in _simpler(scenario) if one != scenario and fails(one)), None):
        scenario = smaller
    return scenario


def _simpler(scenario):
    steps = scenario.steps
    if len(steps) > 1:
        for index in reversed(range(len(steps))):
            yield replace(scenario, steps=steps[:index] + steps[index + 1 :])
    for name in ("model", "server", "study"):
        for part in _duller(getattr(scenario, name)):
            yield coherent(replace(scenario, **{name: part}))
    for index, step in enumerate(steps):
        for duller in _duller(step):
            yield replace(scenario, steps=(*steps[:index], duller, *steps[index + 1 :]))


def _duller(part):
    for one in fields(part):
        value = getattr(part, one.name)
        yield replace(part, **{one.name: one.default})
        if one.name in ("items", "after") and value > 1:
            yield replace(part, **{one.name: value // 2})
            yield replace(part, **{one.name: value - 1})
