"""Breaks the code that decides a score, one small change at a time, and lists the changes that no test notices.

The tests are collected once. Each mutant is a fork, in which one function or table is replaced in memory, so no
file changes. It runs the tests that reach its line, likeliest first, until one fails. Needs Linux or macOS.
Exits 1 if a survivor has no reason in survivors.toml, and 2 if the tests fail on the unchanged code.
"""

import argparse
import ast
import gc
import json
import os
import signal
import sys
import tempfile
import time
import tomllib
import zlib
from collections import Counter, defaultdict
from pathlib import Path
from random import Random
from shutil import rmtree
from types import CodeType, FunctionType

import pytest
from mutations import mutants_of, next_table, with_probes

ROOT = Path(__file__).resolve().parents[1]
# Each file, with the functions and tables that bear on a score; "" is all of them.
SCOPE = {
    "logic/verifier.py": "",
    "logic/meaning.py": "",
    "logic/slips.py": "",
    "logic/relations.py": "",
    "logic/statements.py": "",
    "evidence/kind.py": "__init__ _by_key __missing__ is_blank",
    "evidence/diagram.py": "read check",
    "evidence/diagrams.py": "outer_terms candidates ruled_out read check",
    "evidence/individuals.py": "read check is_blank",
    "evidence/trace.py": "read check",
    "tasks/answer.py": "literals choices meaning evidence read _spellings _readers _validated _lowered _malformed",
    "tasks/task.py": "truth check",
    "tasks/sets.py": "decision answer calls_for truth _truth",
    "tasks/conclusion.py": "choices meaning truth calls_for about _valid _NOTHING_SPELLED",
    "scoring/judge.py": "",
}
TESTS = """tests/logic tests/tasks/test_conclusion.py tests/tasks/test_own_task.py tests/scoring/test_units.py
tests/scoring/test_reading.py tests/scoring/test_judge.py
tests/items/test_variations.py::test_a_conclusion_may_be_written_as_the_premises_are"""


class Harness:
    """A pytest plugin that takes over once the tests are collected."""

    def __init__(self, options, mutants, scratch):
        self.options, self.mutants, self.scratch = options, mutants, scratch
        kept = json.loads(options.memory.read_text()) if options.memory.exists() else {}
        self.known, self.killers = kept.get("tests", {}), kept.get("killers", {})
        self.forked, self.survivors = False, {}

    def pytest_runtest_makereport(self, item, call):
        if call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
            if self.forked:
                os._exit(1)  # Writing up a failure costs more than most tests do.
            pytest.exit(f"{item.nodeid} fails on the unchanged code: {call.excinfo.exconly()}", 2)

    def pytest_report_teststatus(self):
        return "", "", ""  # No dots.

    def pytest_runtestloop(self, session):
        if session.testsfailed:
            pytest.exit("The tests could not be collected.", 2)
        self.tests = {item.nodeid: item for item in session.items}
        self.functions = {
            (one.__code__.co_filename, one.__code__.co_qualname, one.__code__.co_firstlineno): one
            for one in gc.get_objects()
            if type(one) is FunctionType and "<" not in one.__code__.co_qualname
        }
        try:
            self.survey()
            self.hunt()
        finally:
            self.options.memory.write_text(json.dumps({"tests": self.known, "killers": self.killers}))
        return True

    def install(self, unit):
        """Compiles a function or table into the running package, wherever it has been imported."""
        module, code = sys.modules[unit.module], unit.compiled()
        if not unit.is_function:
            old = getattr(module, unit.name)
            exec(code, vars(module))
            new = getattr(module, unit.name)
            for name, other in list(sys.modules.items()):
                if name.startswith(("syllobench.", "tests.")) and vars(other).get(unit.name) is old:
                    setattr(other, unit.name, new)
            if following := next_table(unit):  # It may be made from this one.
                self.install(following)
            return
        codes = [code]
        for one in codes:
            codes += [inner for inner in one.co_consts if isinstance(inner, CodeType)]
        (code,) = [one for one in codes if one.co_name == unit.name]
        self.functions[code.co_filename, code.co_qualname, code.co_firstlineno].__code__ = code

    def survey(self):
        """Learns what each test costs and which lines it reaches, unless that is remembered."""
        reached, files = set(), set()
        units = dict.fromkeys(mutant.unit for file in self.options.files for mutant in in_scope(file))
        source = "".join(f"{unit.node.lineno} {ast.dump(unit.node)}" for unit in units)
        caches = [
            one
            for one in gc.get_objects()
            if type(one).__name__ == "_lru_cache_wrapper" and one.__module__ in {u.module for u in units}
        ]
        for unit in units:
            sys.modules[unit.module]._reach = reached.add
            self.install(with_probes(unit))
        for name, item in self.tests.items():
            stamp = zlib.crc32(source.encode() + item.path.read_bytes())
            # Each file's first test always runs, so that forks inherit the imports that wait until needed.
            if item.path not in files or self.known.get(name, {}).get("stamp") != stamp:
                files.add(item.path)
                reached.clear()
                began = time.process_time()
                item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
                self.known[name] = {"stamp": stamp, "cost": time.process_time() - began, "lines": [*reached]}
                for cache in caches:  # A cached result would hide a line, or a mutant.
                    cache.cache_clear()
        for unit in units:
            self.install(unit)
        self.reaching = defaultdict(list)
        for name in sorted(self.tests, key=self.cost):
            for place in {
                *self.known[name]["lines"],
                *(one.split(":")[0] for one in self.known[name]["lines"]),
            }:
                self.reaching[place].append(name)

    def cost(self, name):
        return self.known[name]["cost"]

    def first_failure(self, change, names):
        """Runs tests in a fork. One that takes far longer than it did is in an endless loop, and fails."""
        with tempfile.TemporaryFile() as log:
            if not (child := os.fork()):
                self.forked = True
                try:
                    change()
                    for name in names:
                        os.write(log.fileno(), f"{name}\n".encode())
                        signal.setitimer(signal.ITIMER_PROF, 2 + 5 * self.cost(name))
                        self.tests[name].ihook.pytest_runtest_protocol(item=self.tests[name], nextitem=None)
                    os._exit(0)
                finally:
                    os._exit(3)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            log.seek(0)
            started = log.read().decode().splitlines()
        rmtree(self.scratch)
        self.scratch.mkdir()
        if status not in (0, 1, -signal.SIGPROF):
            pytest.exit(f"A fork ended with {status}, which is no test's failure.", 2)
        return started[-1] if status else None

    def hunt(self):
        kills = defaultdict(Counter)
        gc.freeze()
        for mutant in self.mutants:
            unit, last = mutant.unit, self.killers.get(mutant.key)
            reaching = self.reaching[mutant.place]
            reaching = sorted(
                reaching,
                key=lambda name: (
                    name != last,
                    self.cost(name) / (1 + 5 * kills[unit][name] + kills[unit.file][name]),
                ),
            )
            chosen, spent = [], 0
            for name in reaching:
                if spent < self.options.seconds:
                    chosen.append(name)
                    spent += self.cost(name)
            if killer := self.first_failure(lambda one=mutant: self.install(one.applied()), chosen):
                self.killers[mutant.key] = killer
                kills[unit][killer] += 1
                kills[unit.file][killer] += 1
            else:
                self.survivors[mutant] = f"{len(chosen)} of {len(reaching)} tests"

        # A test that failed in any fork, whatever the code, would seem to catch everything.
        killers = sorted({name for counts in kills.values() for name in counts})
        units = {mutant.unit for mutant in self.mutants}
        if failed := self.first_failure(lambda: list(map(self.install, units)), killers):
            pytest.exit(f"{failed} fails in a fork with no mutant.", 2)


def in_scope(file):
    return mutants_of(ROOT / "syllobench", file, SCOPE.get(file, "").split())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("files", nargs="*", default=list(SCOPE), help="under syllobench/, such as logic/solver.py")
    add("--tests", nargs="+", default=TESTS.split(), help="what to give pytest")
    add("--sample", type=int, help="try only so many mutants, drawn at random")
    add("--seed", type=int, default=0)
    add("--again", action="store_true", help="try only those that no test has caught yet")
    add(
        "--seconds",
        type=float,
        default=float("inf"),
        help="a mutant survives after so much CPU time of tests",
    )
    add("--memory", type=Path, default=ROOT / ".pytest_cache/mutants.json", help="makes the next run quicker")
    options = parser.parse_args()
    options.memory = options.memory.resolve()
    options.memory.parent.mkdir(exist_ok=True)

    every = [mutant for file in options.files for mutant in in_scope(file)]
    drawn = Random(options.seed).sample(range(len(every)), min(options.sample or len(every), len(every)))
    mutants = [every[place] for place in sorted(drawn)]
    if options.again and options.memory.exists():
        caught = json.loads(options.memory.read_text())["killers"]
        mutants = [mutant for mutant in mutants if mutant.key not in caught]
    os.chdir(ROOT)
    sys.path.insert(0, str(ROOT))
    for mutant in mutants:
        __import__(mutant.unit.module)
    with tempfile.TemporaryDirectory() as folder:
        harness = Harness(options, mutants, Path(folder, "tests"))
        quiet = ["-qq", "--assert=plain", "--disable-plugin-autoload", "-p", "no:cacheprovider"]
        if pytest.main([*quiet, f"--basetemp={harness.scratch}", *options.tests], [harness]):
            return 2

    reasons = tomllib.loads(Path(__file__).with_name("survivors.toml").read_text())
    reason = {key: why for why, keys in reasons.items() for key in keys}
    for mutant, tried in harness.survivors.items():
        why = reason.get(mutant.key, f"UNEXPLAINED, after {tried}")
        print(f"{mutant.unit.file}:{mutant.line} {mutant.key}\n    {why}")
    print(f"\n{'file':26}mutants  tried  survive")
    for file in options.files:
        counts = [sum(one.unit.file == file for one in some) for some in (every, mutants, harness.survivors)]
        print("{:26}{:7}{:7}{:9}".format(file, *counts))
    print(f"{'all':26}{len(every):7}{len(mutants):7}{len(harness.survivors):9}")
    return int(any(mutant.key not in reason for mutant in harness.survivors))


if __name__ == "__main__":
    sys.exit(main())
