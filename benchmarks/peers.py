"""Times syllobench beside other harnesses, on the same prompts and server. See README.md."""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from timing import HERE, SYLLOBENCH, endpoint, timed

# Items, seconds of latency, and connections (None for the harness's default).
CASES = {
    "instant": (1024, 0, 64),
    "large": (10240, 0, 64),
    "slow": (1024, 1, 64),
    "wide": (1024, 1, 256),
    "default": (1024, 1, None),
    "huge": (102400, 0, 64),
}

INSPECT_TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import Sample, json_dataset
from inspect_ai.scorer import includes

@task
def syllogisms():
    sample = lambda item: Sample(input=item["prompt"], target="satisfiable")
    return Task(dataset=json_dataset("prompts.jsonl", sample), scorer=includes())
"""
LM_EVAL_TASK = {
    "task": "syllogisms",
    "dataset_path": "json",
    "dataset_kwargs": {"data_files": {"test": "prompts.jsonl"}},
    "test_split": "test",
    "output_type": "generate_until",
    "doc_to_text": "{{prompt}}",
    "doc_to_target": "satisfiable",
    "generation_kwargs": {"until": []},
    "metric_list": [{"metric": "exact_match"}],
}


def syllobench(peers, folder, url, items, connections):
    fixed = ["--concurrency", connections] if connections else []
    return [SYLLOBENCH, "run", "--model", "m", "--base-url", url, "--repeats", items // 1024, *fixed], {}


def bare(peers, folder, url, items, connections):
    return [sys.executable, HERE / "bare.py", url, "items.jsonl", connections], {}


def inspect(peers, folder, url, items, connections):
    (folder / "task.py").write_text(INSPECT_TASK)
    command = [
        peers / "inspect/bin/inspect",
        "eval",
        "task.py",
        "--model",
        "openai-api/local/m",
        "--display",
        "none",
    ]
    fixed = ["--max-connections", connections] if connections else []
    return [*command, *fixed], {"LOCAL_BASE_URL": url, "LOCAL_API_KEY": "none", "XDG_DATA_HOME": str(folder)}


def lm_eval(peers, folder, url, items, connections):
    (folder / "syllogisms.yaml").write_text(json.dumps(LM_EVAL_TASK))
    model = f"model=m,base_url={url}/chat/completions" + (
        f",num_concurrent={connections}" if connections else ""
    )
    command = [peers / "lmeval/bin/lm_eval", "--model", "local-chat-completions", "--model_args", model]
    command += [
        "--tasks",
        "syllogisms",
        "--include_path",
        ".",
        "--apply_chat_template",
        "--log_samples",
        "--output_path",
        "out",
    ]
    return command, {"HF_HUB_OFFLINE": "1", "HF_HOME": str(folder)}


def promptfoo(peers, folder, url, items, connections):
    with (folder / "prompts.jsonl").open() as prompts:
        config = {
            "prompts": ["{{prompt}}"],
            "providers": [{"id": "openai:chat:m", "config": {"apiBaseUrl": url, "apiKey": "none"}}],
            "defaultTest": {"assert": [{"type": "contains", "value": "satisfiable"}]},
            "tests": [{"vars": json.loads(line)} for line in prompts],
        }
    (folder / "promptfooconfig.json").write_text(json.dumps(config))
    command = [peers / "promptfoo/node_modules/.bin/promptfoo", "eval", "--no-cache", "--no-table"]
    env = {
        "PROMPTFOO_DISABLE_TELEMETRY": "1",
        "PROMPTFOO_DISABLE_UPDATE": "1",
        "PROMPTFOO_CONFIG_DIR": str(folder),
    }
    return [*command, *(["-j", connections] if connections else [])], env


HARNESSES = {harness.__name__: harness for harness in (syllobench, bare, inspect, lm_eval, promptfoo)}
# A bare loop has no default. lm_eval sends one request at a time and promptfoo four: 1,024 s and 256 s.
NO_DEFAULT = ("bare", "lm_eval", "promptfoo")


def measure(name, peers, items, latency, connections):
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with (folder / "items.jsonl").open("w+") as exported, (folder / "prompts.jsonl").open("w") as prompts:
            subprocess.run(
                [SYLLOBENCH, "items", "--repeats", str(items // 1024)], stdout=exported, check=True
            )
            exported.seek(0)
            for line in exported:
                print(json.dumps({"prompt": json.loads(line)["messages"][0]["content"]}), file=prompts)
        with endpoint(latency) as server:
            command, env = HARNESSES[name](peers, folder, server.url, items, connections)
            timing = timed(command, folder, {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "none", **env})
        if timing.code or server.answered != items:
            print(
                f"{name} exited with {timing.code} after {server.answered} of {items} requests:",
                file=sys.stderr,
            )
            print((folder / "output.txt").read_text()[-1500:], file=sys.stderr)
        return timing


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, help="the folder that the other harnesses are installed in")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES)[:-1])
    parser.add_argument("--harnesses", nargs="+", choices=HARNESSES, default=list(HARNESSES))
    parser.add_argument("--times", type=int, default=1, help="report the median of this many")
    options = parser.parse_args()
    for case in options.cases:
        for name in options.harnesses:
            if CASES[case][2] or name not in NO_DEFAULT:
                timings = [measure(name, options.peers.resolve(), *CASES[case]) for _ in range(options.times)]
                seconds, megabytes = median(t.seconds for t in timings), max(t.megabytes for t in timings)
                print(f"{case:8} {name:11} {seconds:7.2f} s {megabytes:6.0f} MB", flush=True)


if __name__ == "__main__":
    main()
