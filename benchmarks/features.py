"""Times each feature at its usual size and at ten times that. See README.md."""

import json
import shutil
import sys
import time
from importlib import import_module
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import pandas
from timing import SYLLOBENCH, endpoint, timed

import syllobench

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 77
CHAIN = "--task chain --length 10"


def command(folder, words, times=3):
    timings = [timed([SYLLOBENCH, *words.split()], folder) for _ in range(times)]
    assert timings[0].code in (0, 1), (words, (folder / "output.txt").read_text()[-500:])
    return median(timing.seconds for timing in timings)


def call(function, *arguments, **settings):
    began = time.perf_counter()
    function(*arguments, **settings)
    return time.perf_counter() - began


def write_inputs(folder, repeats):
    """Replies of which a tenth are wrong and a third are wrapped in prose, and a dataset in loose English."""
    random, items = Random(SEED), syllobench.make_items(seed=SEED, repeats=repeats)
    with (folder / "replies.jsonl").open("w") as file:
        for item in items:
            reply = (item if random.random() < 0.9 else random.choice(items)).correct_reply()
            wrapping = random.choice(["{}", "{}", "Here is my answer.\n```json\n{}\n```"])
            print(json.dumps({"id": item.id, "reply": wrapping.format(reply)}), file=file)
    with (folder / "dataset.csv").open("w") as file:
        print("premise1,premise2,conclusion", file=file)
        for item in syllobench.make_items(seed=SEED, surface="words", repeats=4 * repeats):
            print(",".join(map(str, item.statements)).lower().replace("are not ", "aren't "), file=file)


def write_published(folder, repeats):
    """The dataset with labels, and as many answers by people."""
    random, rows = Random(SEED), (folder / "dataset.csv").read_text().splitlines()
    labelled = [f"{rows[0]},label", *(f"{row},{random.choice(['valid', 'invalid'])}" for row in rows[1:])]
    (folder / "labelled.csv").write_text("\n".join(labelled))
    words = {"A": "All", "E": "No", "I": "Some", "O": "Some not"}
    with (folder / "people.csv").open("w") as file:
        print("id,task,response", file=file)
        for item in syllobench.make_items(
            seed=SEED, task="conclusion", surface="words", repeats=16 * repeats
        ):
            task = "/".join(f"{words[mood]};{a};{b}" for mood, a, b in item.statements)
            print(f"{item.repeat},{task},NVC", file=file)


def at_size(folder, repeats):
    write_inputs(folder, repeats)
    write_published(folder, repeats)
    options, settings = f"--seed {SEED} --repeats {repeats}", {"seed": SEED, "repeats": repeats}
    yield "items", command(folder, f"items {options}")
    yield "items --dataset", command(folder, "items --dataset dataset.csv")
    for task in ("--task satisfiability", "--task validity", CHAIN):
        yield f"run builtin/solver {task}", command(folder, f"run --model builtin/solver {task} {options}")
    yield (
        "run --surface meaningful",
        command(
            folder, f"run --model builtin/solver --surface meaningful --seed {SEED} --repeats {2 * repeats}"
        ),
    )
    yield "run builtin/sphere", command(folder, f"run --model builtin/sphere {options}", 1)
    yield "score", command(folder, f"score replies.jsonl {options} --out mixed", 1)
    for format in ("table", "json", "csv", "markdown", "latex", "html"):
        yield f"report --format {format}", command(folder, f"report mixed --format {format}")
    yield "report --by form", command(folder, "report mixed --by form")
    yield "report --items --format json", command(folder, "report mixed --items --format json")
    yield "report --by model,surface", command(folder, "report mixed --by model,surface")
    yield "report --output gap.pdf", command(folder, "report mixed --output gap.pdf")
    yield "show", command(folder, "show AAI-1.words.0 mixed")
    command(folder, f"run --model builtin/copy {options} --out copy", 1)
    yield "compare", command(folder, "compare mixed copy")
    yield "check builtin/copy", command(folder, f"check --model builtin/copy {options}")
    yield "check --stop-early", command(folder, f"check --model builtin/copy {options} --stop-early")
    yield "check --dataset", command(folder, "check --model builtin/copy --dataset dataset.csv --out own")
    yield from studies(folder, repeats)
    yield from diagnoses(folder, repeats)
    with endpoint(0) as server:
        asking = f"run --model m --base-url {server.url} {options}"
        yield "run --api completions --shots 4", command(folder, f"{asking} --api completions --shots 4", 1)
        run = f"{asking} --out resumed"
        command(folder, run, 1)
        log = folder / "resumed" / "replies.jsonl"
        log.write_text("".join(log.read_text().splitlines(keepends=True)[:-4]))
        yield "resume, four replies missing", command(folder, run, 1)

    yield "Python: make_items", call(syllobench.make_items, **settings)
    yield "Python: run a function", call(syllobench.run, str, out=folder / "function", **settings)
    yield "Python: score", call(syllobench.score, folder / "replies.jsonl", out=folder / "again", **settings)
    yield "Python: report", call(syllobench.report, folder / "mixed")
    yield "Python: compare", call(syllobench.compare, folder / "mixed", folder / "copy")
    yield "Python: check", call(syllobench.check, "builtin/copy", out=folder / "checks", **settings)
    yield "Python: figure", call(syllobench.figure, folder / "mixed")
    yield "Python: contrasts", call(syllobench.contrasts, folder / "mixed")
    yield "Python: run_study", call(syllobench.run_study, folder / "study.toml", out=folder / "study")


def studies(folder, repeats):
    """Each has as many items as the others, but for the sorites."""
    solver, seed = "run --model builtin/solver", f"--seed {SEED}"
    yield "items --answers", command(folder, f"items --answers {seed} --repeats {repeats}")
    yield "run --shots 4", command(folder, f"{solver} {seed} --repeats {repeats} --shots 4 --out shots", 1)
    yield "run --samples", command(folder, f"{solver} {seed} --surface words --samples {4 * repeats}")
    yield "run --like", command(folder, "run --like mixed --model builtin/solver")
    yield "compare --by surface", command(folder, "compare mixed --by surface")
    yield (
        "run --as-written",
        command(folder, "run --model builtin/random --dataset labelled.csv --as-written"),
    )
    yield (
        "run --task conclusion",
        command(folder, f"{solver} {seed} --task conclusion --repeats {4 * repeats} --out pairs", 1),
    )
    yield "report --humans", command(folder, "report pairs --humans people.csv")
    yield (
        "run --task sorites, 64 or 640 of 24 terms",
        command(folder, f"{solver} {seed} --task sorites --terms 24 --pairs {32 * repeats}"),
    )
    models = "".join(f'[[models]]\nmodel = "builtin/{name}"\n' for name in ("copy", "random"))
    study = (
        f'surface = "words"\nrepeats = {repeats}\n{models}[conditions.plain]\n[conditions.shots]\nshots = 2\n'
    )
    (folder / "study.toml").write_text(study)
    yield "run --config, four runs", command(folder, f"run --config study.toml {seed}", 1)


def diagnoses(folder, repeats):
    """Variations, faults, the item table, and files that are not text."""
    varied = f"--surface symbols --vary order --vary wording --vary zh --seed {SEED} --repeats {repeats}"
    yield "run --vary", command(folder, f"run --model builtin/copy {varied} --out varied", 1)
    yield "compare --by variation", command(folder, "compare varied --by variation")
    yield "report --by model,fault", command(folder, "report mixed --by model,fault")
    yield "report --items --full, as CSV", command(folder, "report mixed --items --full --format csv")
    yield "report --figure faults", command(folder, "report mixed --figure faults --output faults.pdf")
    table = pandas.read_csv(folder / "dataset.csv")
    table.to_parquet(folder / "dataset.parquet")
    table.to_excel(folder / "dataset.xlsx", index=False)
    for kind in ("parquet", "xlsx"):
        yield f"items --dataset, as {kind}", command(folder, f"items --dataset dataset.{kind}")


def suites(folder):
    for suite in ("quick", "standard"):
        copy = f"--model builtin/copy --suite {suite}"
        yield f"run --suite {suite}", command(folder, f"run {copy} --out {suite}", 1)
        yield f"report of {suite}", command(folder, f"report {suite}")
        yield f"report of {suite}, as a page", command(folder, f"report {suite} --format html")
        yield f"compare of {suite}", command(folder, f"compare {suite} {suite}")
        yield f"check --suite {suite}", command(folder, f"check {copy} --out checks-{suite}")
        yield (
            f"Python: run {suite}",
            call(syllobench.run, "builtin/copy", suite=suite, out=folder / f"py-{suite}"),
        )


def once(folder):
    yield from suites(folder)
    yield "--help", command(folder, "--help", 9)
    statements = ["All cats are pets", "No pets are wild", "Some cats are wild"]
    yield "verify", median(timed([SYLLOBENCH, "verify", *statements], folder).seconds for _ in range(9))
    yield "horizon builtin/direct", command(folder, f"horizon --model builtin/direct --seed {SEED}")
    for number in range(100):
        shutil.copytree(folder / "mixed", folder / "many" / f"run-{number}")
    yield "report of 100 runs", command(folder, "report many", 1)

    pairs = [(item, item.correct_reply()) for item in syllobench.make_items(seed=SEED, repeats=20)]
    yield (
        "verify 20,000 three-term replies",
        call(lambda: [syllobench.verify(*pair) for pair in pairs[:20000]]),
    )
    long = {"task": "chain", "length": 100, "surface": "random", "seed": SEED}
    yield "100-statement item: generate", call(syllobench.make_items, **long) / 256
    chains = syllobench.make_items(**long)
    yield "100-statement item: solve", call(lambda: [chain.correct_reply() for chain in chains]) / 256
    pairs = [(item, item.correct_reply()) for item in chains]
    yield "100-statement item: verify", call(lambda: [syllobench.verify(*pair) for pair in pairs]) / 256


def main():
    for name in (
        "syllobench.api.asking",
        "syllobench.api.stored",
        "syllobench.reporting.figures.charts",
    ):
        import_module(name)  # Importing is not what the Python rows measure.

    with TemporaryDirectory() as usual, TemporaryDirectory() as large:
        print(f"{'seconds':44} {'1,024':>7} {'10,240':>7}")
        for (name, small), (_, big) in zip(at_size(Path(usual), 1), at_size(Path(large), 10), strict=True):
            print(f"{name:44} {small:7.2f} {big:7.2f}", flush=True)
        for name, seconds in once(Path(usual)):
            print(f"{name:44} {seconds:7.4f}", flush=True)


if __name__ == "__main__":
    main()
