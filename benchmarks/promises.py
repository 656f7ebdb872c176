"""Holds the product to its seven promises in simulated scenarios. No real model or network is involved.

python benchmarks/promises.py --seeds 10000 [--start N]   many seeds; exits 1 if any breaks a promise
python benchmarks/promises.py --replay SEED               its commands, and what came of each
python benchmarks/promises.py --shrink SEED [--rule NAME] the smallest scenario that breaks the same rule
python benchmarks/promises.py --sabotage                  breaks each promise, and finds a seed that notices
"""

import argparse
import shlex
import sys
import time
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from tests.simulation.play import play
from tests.simulation.promises import MOST_OVERSPENT
from tests.simulation.scenario import scenario_of
from tests.simulation.shrinking import shrink

PROGRESS_EVERY = 500


def run_many(seeds):
    totals = Counter()
    for seed in seeds:
        record = play(scenario_of(seed))
        totals.update(
            seeds=1,
            failed=bool(record.breaches),
            commands=len(record.commands),
            requests=len(record.provider.tries),
            budgets=len(record.overspent),
            overspent=sum(record.overspent),
        )
        if record.breaches:
            print(f"Seed {seed}. {record.breaches[0]}", flush=True)
        if any(record.overspent):
            print(f"Seed {seed} passed a budget by more than 10% and one reply.", flush=True)
        if totals["seeds"] % PROGRESS_EVERY == 0 or seed == seeds[-1]:
            print(
                f"Seeds {seeds[0]} to {seed}: {totals['failed']} broke a promise, in {totals['commands']:,} commands "
                f"and {totals['requests']:,} tries. Of {totals['budgets']} that met a budget with no cap, "
                f"{totals['overspent']} overspent. {time.process_time() / totals['seeds']:.2f} s of CPU a seed.",
                flush=True,
            )
    return not totals["failed"] and totals["overspent"] <= MOST_OVERSPENT * totals["budgets"]


def replay(scenario):
    record = play(scenario)
    print(scenario)
    for command in record.commands:
        print(f"\n$ syllobench {shlex.join(command.arguments)[:400]}")
        for attempt in command.tries:
            print(f"  {attempt}")
        print(f"{command.said[-700:]}\nEnded as {command.code} after {command.ended - command.began:.1f} s.")
    print(*["", *record.breaches], sep="\n")
    return not record.breaches


def sabotage(seeds):
    # Imported here, so that the rest also runs on a release whose insides differ.
    from tests.simulation.sabotage import SABOTAGE, first_to_notice

    noticed = {promise: first_to_notice(promise, seeds) for promise in SABOTAGE}
    for promise, found in noticed.items():
        print(SABOTAGE[promise].__name__, "Seed {}. {}".format(*found) if found else "Not noticed.", sep=": ")
    return all(noticed.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name, default in (("--seeds", 300), ("--start", 0), ("--replay", None), ("--shrink", None)):
        parser.add_argument(name, type=int, default=default)
    parser.add_argument("--rule")
    parser.add_argument("--sabotage", action="store_true")
    options = parser.parse_args()
    if options.replay is not None:
        return replay(scenario_of(options.replay))
    if options.shrink is not None:
        return replay(shrink(scenario_of(options.shrink), options.rule))
    seeds = range(options.start, options.start + options.seeds)
    return sabotage(seeds) if options.sabotage else run_many(seeds)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
