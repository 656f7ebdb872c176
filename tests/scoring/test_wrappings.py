"""Replies as models write them: thinking, final marks, typesetting, hedges, and any task's decisions."""

import json
import subprocess
import sys
import tracemalloc
from random import Random

import pytest

from syllobench import verify
from syllobench.scoring.reading import Reading, read_reply

SENTENCES = ["some t1 are not t3", "all big_cats are o'neil-élans", "some k are t", "some k are t'"]
WORDS = {word: word for word in ("valid", "invalid", "yes", "no", "-1", "1", "nothing follows")}
WORDS |= {f"{sentence}.": f"{sentence}." for sentence in SENTENCES}


def answer(decision, term="m"):
    return {"trace": [{"term": term, "member": True, "by": "suppose"}], "decision": decision}


GOOD, BAD, OTHER = (json.dumps(one) for one in (answer("valid"), answer("invalid"), answer("valid", "p")))
RIGHT = Reading("valid", [answer("valid")])


def read(text, finish="stop"):
    return read_reply(text, WORDS.get, finish)


def fill(template, good=GOOD, bad=BAD):
    return template.replace("GOOD", good).replace("BAD", bad).replace("OTHER", OTHER)


def escaped(text):
    return text.replace("{", r"\{").replace("}", r"\}").replace("_", r"\_")


THINKING = [
    ("<think>", "</think>"),
    ("<seed:think>", "</seed:think>"),
    ("<longcat_think>", "</longcat_think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|channel>thought\n", "<channel|>"),
    ("<unused94>thought\n", "<unused95>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysisWe need to decide. ", "assistantfinal"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>\n<|begin_of_solution|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("<|think|>", "<|end|><|begin|>assistant<|content|>"),
]
HEADINGS = [
    ("[Reasoning] ", " [Answer] "),
    ("[Thinking]\n", "\n[Final Answer]\n"),
    ("[Reasoning]", "[/Reasoning]"),
    ("<scratchpad>", "</scratchpad>"),
    ("Analysis: ", "\n## Final Response\n"),
    ("Here are my reasoning steps:\n", "\n[BEGIN FINAL RESPONSE]\n"),
    ("Here is my thought process:\n", "\nHere is my response:\n"),
]
FINAL = [
    "BAD\nWait, that is wrong. Final answer:\nGOOD",
    "BAD\n\n**Final Answer**\n```json\nGOOD\n```",
    "BAD\n### Final answer (JSON):\nGOOD\nHope that helps!",
    "BAD So my final answer is GOOD",
    "BAD Here is the final JSON: GOOD",
    "BAD\nFINAL: GOOD",
    "BAD Corrected answer: GOOD",
    "Decision: invalid\nOn reflection, no.\nFinal decision: GOOD",
    "BAD <answer>GOOD</answer>\nMy first try was BAD",
    "BAD <final_answer>GOOD</final_answer>",
    "BAD <|begin_of_box|>GOOD<|end_of_box|>",
    r"BAD $\boxed{GOOD}$",
    '{"draft": BAD, "final_answer": GOOD}',
    "<response>BAD Final answer: GOOD</response>",
    "Final answer: BAD\nWait, I misread that.\nFinal answer: GOOD",
    "Final answer: BAD Revised final answer: GOOD",
]
STATED = [
    "X",
    "**X**<|im_end|>",
    "<answer>X</answer>",
    "<decision>\nX\n</decision>",
    "[ANSWER]X[/ANSWER]",
    "<|begin_of_box|>X<|end_of_box|>",
    r"$\boxed{X}$",
    r"So we get \[ \boxed{\text{X}} \]",
    r"Final Answer: The final answer is $\boxed{\textbf{X}}$. I hope it is correct.",
    "Therefore, the answer is: X",
    "I checked each case. Thus the correct answer is **X**",
    "Since each case fails, the answer is 'X'",
    "Verdict: X",
    "- **Decision**: `X`\r\nThat is all.",
    "## Answer\n\n```text\nX\n```",
    "I checked each case. Answer: X",
    "I checked each case.\nConclusion: X\n",
    "I checked each case. Final answer: X",
]
HEDGES = [
    "X or Y",
    "X?",
    "~~X~~",
    "It may be X",
    "Candidates:\nX\nY",
    "Let me test this one:\nX\nIt is hard to tell.",
    "Conclusion: X\nDoes that hold?",
    "Conclusion: X\nConclusion: Y",
    "Answer:\n- X\n- Y",
    "Answer: X\nor\nY",
    "Answer: X or Y",
    "Answer: X\nAnswer: Y",
    "Possible answer: X",
    "Final answer: X\nFinal answer: Y",
    "Final answer: X, unless it is Y",
    "The answer is X. Or maybe Y",
    "The answer is X if the terms have members.",
    "Some say the answer is X",
    "I do not think the answer is X",
    "I doubt that the final answer is X",
    "If the terms have members, the answer is X",
    "If the terms have members, the final answer is X",
    "Suppose the answer is X",
    r"Is it \boxed{X}?",
    r"It is not \boxed{X}",
    r"It can't be $\boxed{X}$",
    r"\boxed{X} or Y",
    r"Y or \boxed{X}",
    r"\boxed{X} \boxed{Y}",
    "<answer>X</answer><answer>Y</answer>",
    "<answer>X|Y</answer>",
    '{"decision": "X" or "Y"}',
    "<think>Final answer: X</think>",
]


@pytest.mark.parametrize(("opens", "closes"), THINKING + HEADINGS)
def test_thinking_is_never_read(opens, closes):
    assert read(f"{opens}{BAD}{closes}{GOOD}") == RIGHT
    assert read(f"{BAD}{closes}{GOOD}") == RIGHT


@pytest.mark.parametrize(("opens", "closes"), THINKING)
def test_thinking_holds_no_answer(opens, closes):
    assert read(f"{opens}Final answer: {GOOD}").unreadable == "cut_off"
    assert read(f"{opens}{GOOD}{closes}").unreadable == "no_decision"


@pytest.mark.parametrize("heading", [opens for opens, _ in HEADINGS])
def test_a_heading_needs_no_end(heading):
    assert read(f"{heading}It is easy.\n{GOOD}") == RIGHT


@pytest.mark.parametrize("template", FINAL)
def test_only_the_final_answer_is_judged(template):
    assert read(fill(template)) == RIGHT
    assert read(fill(template, bad=OTHER)) == RIGHT
    assert read(fill(template, good=BAD, bad=GOOD)) == Reading("invalid", [answer("invalid")])


@pytest.mark.parametrize(
    "template",
    [
        "GOOD\nFinal answer: valid",
        "BAD GOOD The final answer is \\boxed{valid}.",
        'GOOD\nFinal answer: {"decision": "valid"}',
        'GOOD\nFinal answer: "decision": "valid"',
        "OTHER <answer>GOOD</answer>\nFinal answer: valid",
        "[Reasoning] GOOD [Answer] valid",
        "<answer>valid</answer> GOOD",
        'GOOD\nFinal answer: valid\nThe last step is {"term": "m"}.',
        "GOOD\nThat is my final answer\n",
        "So the answer is invalid. No: I misread it.\nGOOD",
        "Conclusion: invalid\nThat fails.\nGOOD",
    ],
)
def test_a_decision_keeps_the_explanation_given_for_it(template):
    decision, answers, _ = read(fill(template))
    assert (decision, [one for one in answers if one != {"decision": "valid"}]) == (
        "valid",
        [answer("valid")],
    )


@pytest.mark.parametrize(
    "template",
    [
        "BAD Wait, that is wrong. GOOD",
        "BAD\nAnswer: GOOD",
        "BAD This is not my final answer: GOOD",
        "BAD If terms may be empty, final answer: GOOD",
        "Final answer: GOOD or BAD",
        "Final answer: BAD\nFinal answer: GOOD",
        "<answer>GOOD</answer> or perhaps BAD",
        r"\boxed{invalid} GOOD",
        "GOOD\nVerdict: invalid",
        "GOOD Therefore, the answer is invalid.",
    ],
)
def test_other_conflicts_stay_conflicts(template):
    assert read(fill(template)).unreadable == "conflicting_answers"


def test_an_explanation_may_stand_apart_from_its_decision():
    trace = {"trace": answer("valid")["trace"]}
    assert read(f"Take {{1, 2}}.\n{trace}\n$\\boxed{{valid}}$") == Reading("valid", [trace])
    assert read(f"{OTHER} Final answer: {trace}\nDecision: valid") == Reading("valid", [trace])


@pytest.mark.parametrize(
    "reply",
    [
        rf"$$\boxed{{{escaped(GOOD)}}}$$",
        rf"\[ \boxed{{\text{{{escaped(GOOD)}}}}} \]",
        rf"\boxed{GOOD}",
        escaped(GOOD),
        r"""\boxed{\begin{aligned} \left\{ & \texttt{"trace"}: [\{"term": "m",\ "member": \text{true},
        \quad "by": "suppose"\}], \\ & "decision": "valid" \right\} \end{aligned}}""",
    ],
)
def test_typeset_json(reply):
    assert read(reply) == RIGHT
    assert read(reply, "length") == RIGHT


@pytest.mark.parametrize(
    "text", ["<think>", "a </think> b", "Final answer: invalid", r"\boxed{no} \{ \_", "\text{a}"]
)
def test_a_marker_inside_the_answer_is_only_text(text):
    whole = {"note": text.lower(), "final_answer": "see below", **answer("valid")}
    assert read(f"```json\n{json.dumps(whole)}\n```") == Reading("valid", [whole])


def test_a_capped_reply_that_went_back_to_thinking_is_cut_off():
    assert read(f"{GOOD}<think>Hmm, but", "length").unreadable == "cut_off"


@pytest.mark.parametrize("template", STATED)
def test_any_tasks_decision_can_be_stated_without_json(template):
    for decision in WORDS:
        assert read(template.replace("X", decision.title())) == Reading(decision, [{}])


@pytest.mark.parametrize("template", HEDGES)
def test_a_hedge_or_a_mention_is_no_decision(template):
    for one, other in [("valid", "invalid"), ("no", "yes"), ("some t1 are not t3.", "nothing follows")]:
        assert read(template.replace("X", one).replace("Y", other)).decision is None


def test_candidates_in_the_prose_do_not_conflict_with_the_answer():
    candidates = "\n".join(f"{sentence}." for sentence in SENTENCES)
    final = answer("nothing follows")
    assert read(f"## Answer\n{candidates}\n{json.dumps(final)}") == Reading("nothing follows", [final])


def test_capitals_written_as_escapes_are_lowered():
    reply = json.dumps(answer("All Big_Cats are O'Neil-Élans.", "É"))
    lowered = answer("all big_cats are o'neil-élans.", "é")
    for text in (reply, f"So: {reply}", reply[:-1] + ",}", json.dumps(reply)):
        assert read(text) == Reading(lowered["decision"], [lowered])


def test_a_long_proof_in_prose():
    steps = [
        {"term": f"t{n}", "member": n % 2 == 0, "by": ("suppose", "otherwise", n)[n % 3]} for n in range(5000)
    ]
    long = {"trace": steps, "decision": "valid"}
    for source in (json.dumps(long, indent=1), repr(long), escaped(json.dumps(long))):
        assert read(f"Suppose not; otherwise we are done.\n{source}\nDone.") == Reading("valid", [long])


def test_strict_json_does_not_load_the_lenient_parser():
    program = (
        "import sys; from syllobench.scoring.reading import read_reply;"
        f"assert read_reply({'So: ' + GOOD!r}, str).decision == 'valid'; assert 'pyjson5' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_wrappings_in_any_combination_change_nothing():
    random = Random(10)
    frames = ["GOOD", "```json\nGOOD\n```", "It's a 5\" set {1, 2}.\nGOOD\nDone.", "<output>GOOD</output>"]
    for _ in range(1500):
        right, wrong = (answer(decision, random.choice("mé_")) for decision in random.sample(list(WORDS), 2))
        text = random.choice([json.dumps, lambda one: json.dumps(one, indent=2), repr])(right)
        text = random.choice([text, text, rf"\boxed{{{escaped(text)}}}"])
        for templates in (frames, ["GOOD", *FINAL], frames):
            text = fill(random.choice(templates), text, json.dumps(wrong))
        opens, closes = random.choice(THINKING)
        text = random.choice([text, f"{opens}Final answer: {json.dumps(wrong)}{closes}{text}"])
        assert read(random.choice([text, text.upper()])) == Reading(right["decision"], [right]), text


PIECES = [
    *"{}[]\"':,\\\n ?$&_\x00\ud83d",
    *(marker for pair in THINKING + HEADINGS for marker in pair),
    *("\\boxed{", "\\text{", "\\{", "\\u00c9", "\\ud83d", "/*", "//", "none", "1e999", "```", "or", "wait"),
    *('"decision":', "Final answer:", "the answer is ", "<answer>", "</answer>", "Conclusion:"),
]


def test_no_soup_of_markers_crashes_or_invents_a_decision():
    random = Random(11)
    for _ in range(4000):
        text = "".join(random.choices([*PIECES, GOOD, "valid"], k=random.randint(1, 25)))
        decision, answers, unreadable = read(text, random.choice(["stop", "length"]))
        assert (decision, bool(answers), bool(unreadable)) in [("valid", True, False), (None, False, True)], (
            text
        )


def test_work_and_memory_grow_only_with_the_length():
    """A search that restarts at each repeat would take hours over these, so no clock is needed."""
    random = Random(12)
    units = ["{},", "{a:1}", "```answer\n", "answer: ", "<answer>", "\\boxed{", '":"', "'decision':'", "_ "]
    for unit in units + ["".join(random.choices(PIECES, k=3)) for _ in range(12)]:
        junk = unit * (200_000 // len(unit))
        assert read(f'Decision: valid\n{{"decision": "valid", "trace": [{junk} x]}}').decision in (
            "valid",
            None,
        )

    nested = '{"decision": "valid", "x": ' * 30 + "[" + "{}," * 20_000 + "{}]" + "}" * 30
    tracemalloc.start()
    try:
        assert read(nested) == Reading("valid", [None])
        assert tracemalloc.get_traced_memory()[1] < 100 * len(nested)
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("last", "part", "entry"),
    [("All S are P.", "diagram", "{}"), ("No S are P.", "trace", "{}"), ("All S are P.", "individuals", "1")],
)
def test_many_bad_entries_take_little_memory(last, part, entry):
    item = {"statements": ["All M are P.", "All S are M.", last]}
    item |= {"explain": part} if part == "individuals" else {}
    assert verify(item, f'{{"decision": "satisfiable", "{part}": [{entry}]}}').fault == "malformed"
    reply = f'{{"decision": "satisfiable", "{part}": [{",".join([entry] * 10_000)}]}}'
    tracemalloc.start()
    try:
        assert verify(item, reply).fault == "malformed"
        assert tracemalloc.get_traced_memory()[1] < 50 * len(reply)
    finally:
        tracemalloc.stop()
