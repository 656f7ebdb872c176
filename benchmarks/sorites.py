"""What sorites cost to make, verify and report, and what shortcuts get on sorites and chains. Times are CPU seconds.

python benchmarks/sorites.py [sizes] [verifier] [reports] [classifier] [chains]
"""

import resource
import subprocess
import sys
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from time import process_time

from syllobench.logic import Statement, Step, check_trace, solve
from syllobench.tasks import sorites_pair

sys.path.insert(0, str(Path(__file__).parents[1]))  # The classifiers are the tests' own.


def timed(function, *arguments, **options):
    start = process_time()
    result = function(*arguments, **options)
    return process_time() - start, result


def sizes():
    sorites_pair(6, 0)  # The library's import is not what is measured.
    print("terms, statements, ms a pair (median, most), steps (median, most), traces found, no suppositions")
    for size in (6, 10, 16, 24, 40, 64, 100, 140, 200):
        times, pairs = zip(*(timed(sorites_pair, size, index) for index in range(32)), strict=True)
        problems = [problem for pair in pairs for problem in pair]
        refuted = [problem.statements for problem in problems if not problem.known["satisfiable"]]
        steps = [len(trace) for one in refuted if (trace := solve(one, empty_terms=True).trace)]
        print(
            f"{size} {mean(map(len, refuted)):.0f} {1000 * median(times):.1f} {1000 * max(times):.1f}",
            f"{median(steps or [0]):.0f} {max(steps, default=0)} {len(steps)}/32",
            f"{mean(not problem.known['hard'] for problem in problems):.0%}",
        )


def verifier():
    """The same steps side by side and nested to the full depth, then the solver's own longest traces."""
    statements = [Statement("I", "a", "b"), Statement("E", (("a", True), ("b", True)), "c")]
    origin, end = [Step("a", True, 1), Step("b", True, 1)], [Step("c", False, 2), Step("c", True, 3)]
    statements.append(Statement("A", "a", "c"))
    suppose, clash, close = Step("c", True, "suppose"), Step("c", False, 2), Step("c", False, "otherwise")
    for steps in (5_000, 50_000):
        flat, deep = [suppose, clash, close] * (steps // 3), [suppose] * (steps // 2) + [clash]
        for name, trace in (("flat", flat), ("nested", deep + [close] * (steps // 2))):
            seconds, fault = timed(check_trace, statements, origin + trace + end, empty_terms=True)
            assert fault is None
            print(f"{steps:,} steps, {name}: {1000 * seconds:.1f} ms")
    (real,) = [one.statements for one in sorites_pair(130, 0) if not one.known["satisfiable"]]
    trace = solve(real, empty_terms=True).trace
    seconds, fault = timed(check_trace, real, trace, empty_terms=True)
    assert fault is None
    print(f"{len(trace):,} steps of a sorites: {1000 * seconds:.1f} ms")


def reports():
    def command(folder, *words):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(
            [sys.executable, "-m", "syllobench", *words], cwd=folder, check=True, capture_output=True
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    with TemporaryDirectory() as folder:
        command(
            folder, "run", "--task", "sorites", "--terms", "200", "--model", "builtin/direct", "--out", "run"
        )
        for form in ("table", "json", "csv", "html"):
            seconds = median(
                command(folder, "report", "run", "--format", form, "--output", "out") for _ in range(3)
            )
            print(f"report of 64 items of 200 terms, {form}: {seconds:.2f} s")


def classifier():
    from tests.tasks.test_sorites import accuracy

    for size in (6, 10, 24, 64):
        print(f"{size} terms: {accuracy(size, 1000):.3f}")


def chains():
    from tests.items.test_chains import accuracy, neighbour_cues, surface_cues, term_cues

    for length in (3, 5, 7, 10, 20, 50, 100):
        print(
            length,
            *(f"{accuracy(cues, length, 0):.2f}" for cues in (surface_cues, term_cues, neighbour_cues)),
        )


if __name__ == "__main__":
    for part in (sizes, verifier, reports, classifier, chains):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
