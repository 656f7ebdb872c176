"""Scripted models with planted habits. Each takes an exported item with its answer, and gives a row to score."""

import json
from pathlib import Path
from random import Random

FORMS = ("--surface", "words")
CHAINS = (
    "--task",
    "chain",
    "--surface",
    "symbols",
    *("--length", 4, "--length", 8, "--length", 16, "--length", 32),
)
SORITES = ("--task", "sorites", "--pairs", 4, *("--terms", 6, "--terms", 12, "--terms", 20, "--terms", 30))


def make_run(cli, out, habit, *options, model=None):
    """Scores the habit's replies to the items that the options choose."""
    items = cli("items", "--answers", *options).lines
    replies = Path(f"{Path(out).name}.jsonl")
    replies.write_text("".join(json.dumps({"id": item["id"]} | habit(item)) + "\n" for item in items))
    result = cli("score", replies, "--out", out, "--model", model or habit.__name__, *options)
    assert result.code in (0, 3), result.err
    return result


def _row(item, reply, tokens):
    tokens = round(tokens * Random(item["id"]).lognormvariate(0, 0.1))
    prompt = sum(len(message["content"]) for message in item["messages"]) // 3
    usage = {"input_tokens": prompt, "output_tokens": tokens, "reasoning_tokens": tokens * 3 // 4}
    return {"reply": reply, "cost": tokens * 1e-5} | usage


def careful(item):
    """Always right, in tokens that grow in step with the statements."""
    return _row(item, item["answer"], 40 * len(item["statements"]))


def converts_all(item):
    """Takes "All A are B" to say that all B are A too, and gives any clash that it then finds."""
    statements = json.loads(item["problem"])[0]
    starts = [
        [(a, True, number), (b, mood == "I", number)]
        for number, (mood, a, b) in enumerate(statements, 1)
        if mood in "IO"
    ]
    for steps in starts:
        if _follow_to_a_clash(steps, statements):
            trace = [{"term": term, "member": member, "by": by} for term, member, by in steps]
            return _row(item, json.dumps({"trace": trace, "decision": "unsatisfiable"}), 100)
    return careful(item)


def _follow_to_a_clash(steps, statements):
    for term, member, _ in steps:  # It grows as it is read.
        for number, (mood, a, b) in enumerate(statements, 1):
            if member and mood in "AE" and term in (a, b):
                other, inside = (b if term == a else a), mood == "A"
                known = [step[:2] for step in steps]
                if (other, inside) not in known:
                    steps.append((other, inside, number))
                if (other, not inside) in known:
                    return True
    return False


def slips_late(item):
    """In a trace of more than ten steps, cites the first step's statement again four fifths of the way in."""
    answer = json.loads(item["answer"])
    trace = answer.get("trace") or []
    if len(trace) > 10:
        trace[len(trace) * 4 // 5]["by"] = trace[0]["by"]
    return _row(item, json.dumps(answer), 30 * len(item["statements"]))


def doubles_tokens(item):
    """Always right on a sorites, in tokens that double every ten terms."""
    return _row(item, item["answer"], 200 * 2 ** (item["terms"] / 10))
