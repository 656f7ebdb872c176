"""Replies as models write them: thinking, final marks, typesetting, and any task's decisions."""

import json
import subprocess
import sys
import tracemalloc
from random import Random
from typing import Literal

import pytest

from syllobench import make_items, verify
from syllobench.evidence import CaseTrace
from syllobench.scoring.reading import read_reply
from syllobench.tasks import Answer, Problem

SENTENCES = ("some t1 are not t3.", "all big_cats are o'neil-élans.", "some k are t.", "some k are t'.")
WORDS = ("valid", "invalid", "yes", "no", "-1", "1", "nothing follows", *SENTENCES)


class Many(Answer):
    trace: CaseTrace = None
    decision: Literal[WORDS]


class Two(Answer):
    decision: Literal["valid", "invalid"]


def answer(decision, term="m"):
    return {"trace": [{"term": term, "member": True, "by": "suppose"}], "decision": decision}


GOOD, BAD, OTHER = (json.dumps(one) for one in (answer("valid"), answer("invalid"), answer("valid", "p")))
RIGHT = ("valid", answer("valid"))


def read(text, model=Many):
    """The decision with the object that explains it, or why there is none."""
    reading = read_reply(text, model, Problem("", ()))
    return reading if isinstance(reading, str) else reading[:2]


def fill(template, good=GOOD, bad=BAD):
    return template.replace("GOOD", good).replace("BAD", bad).replace("OTHER", OTHER)


def escaped(text):
    return text.replace("{", r"\{").replace("}", r"\}").replace("_", r"\_")


THINKING = [
    ("<think>", "</think>"),
    ("<thought>", "</thought>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
]
OTHER_MARKERS = [
    ("<longcat_think>", "</longcat_think>"),
    ("◁think▷", "◁/think▷"),
    ("<|channel>thought\n", "<channel|>"),
    ("<unused94>thought\n", "<unused95>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysisWe need to decide. ", "assistantfinal"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>\n<|begin_of_solution|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("<|think|>", "<|end|><|begin|>assistant<|content|>"),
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
    "BAD <answer>GOOD</answer>",
    "BAD Wait, that is wrong. GOOD",
    "<answer>BAD</answer> or perhaps GOOD",
    "Final answer: BAD\nFinal answer: GOOD",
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
    r"$\boxed{X}$",
    r"So we get \[ \boxed{\text{X}} \]",
    r"Final Answer: The final answer is $\boxed{\textbf{X}}$. I hope it is correct.",
    "Therefore, the answer is: X",
    "I checked each case. So the answer is **X**",
    "Therefore, the answer is 'X'",
    "Final answer: As I showed, it is clearly X",
    "Verdict: X",
    "- **Decision**: `X`\r\nThat is all.",
    "## Answer\n\n```text\nX\n```",
    "I checked each case. Answer: X",
    "I checked each case. Final answer: X",
]
UNMARKED = [
    "X or Y",
    "X?",
    "~~X~~",
    "It may be X",
    "Candidates:\nX\nY",
    "Let me test this one:\nX\nIt is hard to tell.",
    "Conclusion: X\nDoes that hold?",
    "Answer: X or Y",
    "Final answer: We cannot conclude that X",
    "Final answer: We cannot conclude that it is X",
    "Final answer: It fails to be X",
    "Final answer: It is never X",
    "Final answer: It is X or Y",
    "The answer is X only if a counterexample exists, and none does.",
    "Some say the answer is X",
    "I do not think the answer is X",
    "If the terms have members, the answer is X",
    "Suppose the answer is X",
    "<answer>X|Y</answer>",
    '{"decision": "X" or "Y"}',
    "<think>Final answer: X</think>",
]


@pytest.mark.parametrize(("opens", "closes"), THINKING + OTHER_MARKERS)
def test_thinking_is_never_read(opens, closes):
    assert read(f"{opens}{BAD}{closes}{GOOD}") == RIGHT
    assert read(f"{BAD}{closes}{GOOD}") == RIGHT


@pytest.mark.parametrize(("opens", "closes"), THINKING)
def test_thinking_holds_no_answer(opens, closes):
    assert read(f"{opens}Final answer: {GOOD}") == "cut_off"
    assert read(f"{opens}{GOOD}{closes}") == "no_decision"


@pytest.mark.parametrize("heading", [opens for opens, _ in OTHER_MARKERS])
def test_a_heading_needs_no_end(heading):
    assert read(f"{heading}It is easy.\n{GOOD}") == RIGHT


@pytest.mark.parametrize("template", FINAL)
def test_only_the_final_answer_is_judged(template):
    assert read(fill(template)) == RIGHT
    assert read(fill(template, bad=OTHER)) == RIGHT
    assert read(fill(template, good=BAD, bad=GOOD)) == ("invalid", answer("invalid"))


@pytest.mark.parametrize(
    "template",
    [
        "GOOD\nFinal answer: valid",
        "BAD GOOD The final answer is \\boxed{valid}.",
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
    assert read(fill(template)) == RIGHT


@pytest.mark.parametrize(
    "later",
    [
        "Verdict: invalid",
        "Therefore, the answer is invalid.",
        r"\boxed{valid} No: \boxed{invalid}",
        "<answer>\nOn reflection\nit is invalid.\n</answer>",
        "Final answer: not valid",
        "Final answer: invalid, since no valid proof exists.",
        "Final answer: The argument is invalid because step 2 fails.",
        "Final answer: It does not follow, so it is invalid.",
        "Final answer: It is not valid but invalid.",
        "Final answer: It isn't logically valid.",
        "Final answer: The argument is not **valid**.",
        "Final answer: invalid\nFinal answer: see above",
    ],
)
def test_a_later_decision_that_disagrees_stands_unexplained(later):
    assert read(f"{GOOD}\n{later}", Two) == ("invalid", {})


def test_a_denial_among_many_decisions_is_none():
    assert read("Final answer: It is not valid") == "no_decision"


def test_a_conclusion_may_be_marked_in_other_words():
    (item,) = [one for one in make_items(task="conclusion", surface="symbols") if one.form == "AA1"]
    for marked in (
        "Every S is a P.",
        "Therefore, all S are P, by transitivity.",
        r"\boxed{\text{All S are P}}",
    ):
        assert verify(item, f"{item.correct_reply()}\nFinal answer: {marked}").explained
    assert (
        verify(item, f"{item.correct_reply()}\nFinal answer: no valid conclusion").decision
        == "nothing follows"
    )


def test_an_explanation_may_stand_apart_from_its_decision():
    trace = {"trace": answer("valid")["trace"]}
    assert read(f"Take {{1, 2}}.\n{trace}\n$\\boxed{{valid}}$") == ("valid", trace)
    assert read(f"{BAD} Final answer: {trace}\nDecision: valid") == ("valid", trace)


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


@pytest.mark.parametrize("text", ["<think>", "a </think> b", "Final answer: invalid", r"\boxed{no} \{ \_"])
def test_a_marker_inside_the_answer_is_only_text(text):
    whole = {"note": text.lower(), "final_answer": "see below", **answer("valid")}
    assert read(f"```json\n{json.dumps(whole)}\n```") == ("valid", whole)


def test_thinking_after_an_answer_changes_nothing():
    assert read(f"{GOOD}<think>{BAD}</think>") == read(f"{GOOD}<think>Hmm, {BAD}") == RIGHT


@pytest.mark.parametrize("template", STATED)
def test_any_tasks_decision_can_be_stated_without_json(template):
    for decision in WORDS:
        assert read(template.replace("X", decision.title())) == (decision, {})


@pytest.mark.parametrize("template", UNMARKED)
def test_a_mention_is_no_decision(template):
    for one, other in [("valid", "invalid"), ("no", "yes"), ("nothing follows", "some t1 are not t3.")]:
        assert read(template.replace("X", one).replace("Y", other)) == "no_decision"
    assert read(f"{GOOD}\n{template.replace('X', 'invalid').replace('Y', 'valid')}") == RIGHT


def test_candidates_in_the_prose_are_drafts():
    candidates = "\n".join(SENTENCES)
    final = answer("nothing follows")
    assert read(f"## Answer\n{candidates}\n{json.dumps(final)}") == ("nothing follows", final)


def test_capitals_written_as_escapes():
    reply = json.dumps(answer("All Big_Cats are O'Neil-Élans.", "É"))
    for text in (reply, f"So: {reply}", reply[:-1] + ",}", json.dumps(reply)):
        assert read(text)[0] == SENTENCES[1]


def test_a_long_proof_in_prose():
    steps = [
        {"term": f"t{n}", "member": n % 2 == 0, "by": ("suppose", "otherwise", n)[n % 3]} for n in range(5000)
    ]
    long = {"trace": steps, "decision": "valid"}
    for source in (json.dumps(long, indent=1), repr(long), escaped(json.dumps(long))):
        assert read(f"Suppose not; otherwise we are done.\n{source}\nDone.") == ("valid", long)


def test_strict_json_does_not_load_the_lenient_parser():
    program = (
        "import sys, syllobench; (item,) = syllobench.make_items(limit=1);"
        "assert syllobench.verify(item, 'So: ' + item.correct_reply()).explained;"
        "assert 'pyjson5' not in sys.modules"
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
        assert read(text) == (right["decision"], right), text


PIECES = [
    *"{}[]\"':,\\\n ?$&_\x00\ud83d",
    *(marker for pair in THINKING + OTHER_MARKERS for marker in pair),
    *("\\boxed{", "\\text{", "\\{", "\\u00c9", "\\ud83d", "/*", "//", "none", "1e999", "```", "or", "wait"),
    *('"decision":', "Final answer:", "the answer is ", "<answer>", "</answer>", "Conclusion:"),
]


def test_no_soup_of_markers_crashes_or_invents_a_decision():
    random = Random(11)
    for _ in range(4000):
        text = "".join(random.choices([*PIECES, GOOD, "valid"], k=random.randint(1, 25)))
        reading = read(text, Two)
        assert reading in ("cut_off", "no_decision") or reading[0] == "valid", text


def invented_marker(random):
    opens, closes = random.choice(
        [("<|", "|>"), ("<", ">"), ("</", ">"), ("[", "]"), ("◁", "▷"), ("### ", "\n")]
    )
    words = random.sample(["think", "begin", "end", "final", "answer", "reasoning", "channel", "x7"], 2)
    return opens + random.choice("_|-").join(words) + closes


@pytest.mark.parametrize("settings", [{}, {"task": "validity", "empty_terms": True}, {"task": "conclusion"}])
def test_nothing_before_a_final_answer_changes_its_verdict(settings):
    """The one exception is a thinking tag that is never closed, so none is left open here."""
    random = Random(13)
    prose = [piece for piece in PIECES if piece not in dict(THINKING)]
    for item in make_items(limit=100, **settings):
        right = json.loads(item.correct_reply())
        choices = item.schema["properties"]["decision"]["enum"]
        answers = [json.dumps(right | {"decision": one}) for one in choices]
        answers += [json.dumps({"decision": one}) for one in choices]
        for final in random.sample(answers, 4):
            before = []
            for _ in range(random.randint(1, 60)):
                draft = random.choice(answers)
                marked = random.choice(STATED).replace("X", random.choice(choices))
                cut = draft[: random.randrange(len(draft))]
                thought = f"<think>{draft}</think>"
                before.append(
                    random.choice(
                        [draft, marked, cut, thought, invented_marker(random), *random.sample(prose, 3)]
                    )
                )
            reply = random.choice(["", " ", "\n"]).join(
                [*before, random.choice(["{}", "```json\n{}\n```"]).format(final)]
            )
            assert verify(item, reply) == verify(item, final), reply


def test_work_and_memory_grow_only_with_the_length():
    """A search that restarts at each repeat would take hours over these, so no clock is needed."""
    random = Random(12)
    units = [
        ". ",
        ":'",
        "answer\n",
        "</think>",
        '"decision": "  ',
        "\\text{",
        "{},",
        "{a:1}",
        "```answer\n",
        "answer: ",
        "<answer>",
        "\\boxed{",
        '":"',
        "'decision':'",
        "_ ",
    ]
    for unit in units + ["".join(random.choices(PIECES, k=3)) for _ in range(12)]:
        junk = unit * (200_000 // len(unit))
        reading = read(f'Decision: valid\n{{"decision": "valid", "trace": [{junk} x]}}', Two)
        assert isinstance(reading, str) or reading[0] == "valid"

    nested = '{"decision": "valid", "x": ' * 30 + "[" + "{}," * 20_000 + "{}]" + "}" * 30
    tracemalloc.start()
    try:
        assert read(nested)[0] == "valid"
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
    decision = "unsatisfiable" if part == "trace" else "satisfiable"
    assert verify(item, f'{{"decision": "{decision}", "{part}": [{entry}]}}').fault == "malformed"
    reply = f'{{"decision": "{decision}", "{part}": [{",".join([entry] * 10_000)}]}}'
    tracemalloc.start()
    try:
        assert verify(item, reply).fault == "malformed"
        assert tracemalloc.get_traced_memory()[1] < 50 * len(reply)
    finally:
        tracemalloc.stop()
