"""Times `syllobench history` on a made-up year of six models: python benchmarks/history.py [DIR]"""

import resource
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from syllobench.regression.history import Night, append_night


def write_year(home: Path) -> None:
    random, start = Random(0), datetime(2026, 1, 1, 3, 17, tzinfo=UTC)
    for day in range(365):
        for number in range(6):
            since = day - 100 - 30 * number
            night = Night(time=start + timedelta(day, 600 * number), model=f"made-up-{number}", status="pass")
            night.job, night.run = night.model, f"{night.model}-{day}"
            night.message = "No regression: no accuracy fell by more than chance can explain."
            if day and since not in (0, 12) and random.random() < 0.02:
                night.status, night.message = "incomplete", "No verdict. Every request failed: 503."
            else:
                explained = random.gauss(0.93 - 0.08 * number - 0.07 * (since >= 0), 0.007)
                night.simple_accuracy, night.explained_accuracy = 1 - (1 - explained) / 4, explained
                night.items, night.cost, night.model_versions = 1024, 4.2, [f"v{1 + (since >= 0)}"]
                night.version_changed = since == 0
                if day == 0 or since == 12:
                    night.status, night.message = "baseline", f"Recorded {night.run} as the baseline."
                elif 0 <= since < 12:
                    night.status, night.message = "regression", "Regression: explained accuracy fell."
            append_night(home, night)


def main(home: Path) -> None:
    write_year(home)
    for format in ("table", "json", "csv", "html"):
        times = []
        for _ in range(3):
            began, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
            command = [sys.executable, "-m", "syllobench", "history", str(home), "--format", format]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
            times.append((sum(after[:2]) - sum(before[:2]), time.perf_counter() - began))
        print("{}: {:.2f} s of CPU, {:.2f} s in all".format(format, *min(times)))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
