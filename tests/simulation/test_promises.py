from math import sqrt

import pytest

from tests.simulation.play import play
from tests.simulation.promises import MOST_OVERSPENT
from tests.simulation.sabotage import SABOTAGE, first_to_notice
from tests.simulation.scenario import Model, Scenario, Study, scenario_of
from tests.simulation.shrinking import shrink

SEEDS = range(300)
# Tried first, to save the search. `python benchmarks/promises.py --sabotage` finds them.
LIKELY_TO_NOTICE = (0, 3, 34, 46, 62, 107)


def test_the_promises_hold():
    """To look into a failure: python benchmarks/promises.py --shrink SEED"""
    failures, overspent = {}, []
    for seed in SEEDS:
        record = play(scenario_of(seed))
        overspent += record.overspent
        if record.breaches:
            failures[seed] = str(record.breaches[0])
    assert not failures
    # So few budgets show their share only roughly. The benchmark holds many more to the share itself.
    allowed = MOST_OVERSPENT * len(overspent)
    assert len(overspent) > 20
    assert sum(overspent) <= allowed + 2 * sqrt(allowed)


@pytest.mark.parametrize("promise", SABOTAGE)
def test_a_promise_that_is_broken_on_purpose_is_noticed(promise):
    assert first_to_notice(promise, [*LIKELY_TO_NOTICE, *SEEDS])


def test_a_seed_replays_exactly():
    def transcript(seed):
        record = play(scenario_of(seed))
        tries = [(attempt.at, str(attempt)) for attempt in record.provider.tries]
        return tries, [(command.code, command.ended, command.said) for command in record.commands]

    for seed in range(10):
        assert transcript(seed) == transcript(seed)


def test_a_failure_shrinks_to_its_cause():
    study = Study(items=8, models=2, mode="stream", cap=600, secret="header")
    with SABOTAGE[1]():
        small = shrink(Scenario(model=Model(ability=0.6, rambles=1), study=study))
    assert str(small).splitlines() == [
        "The model: rambles for 6,000 tokens on 100% of its tries.",
        "The server: as usual.",
        "The study: --max-tokens 600.",
        "Step 1: the command is run.",
    ]
