import json
from random import Random

import pytest

from syllobench import make_items, reward, verify
from syllobench.scoring.judge import OUTCOMES, judge

SAT = ["All M are P.", "All S are M.", "All S are P."]
UNSAT = ["All M are P.", "All S are M.", "No S are P."]
DIAGRAM = '[{"a": "M", "b": "P", "relation": "inside"}, {"a": "S", "b": "M", "relation": "inside"}, {"a": "P", "b": "S", "relation": "contains"}]'  # noqa: E501
TRACE = '[{"term": "S", "member": true, "by": 0}, {"term": "M", "member": true, "by": 2}, {"term": "P", "member": true, "by": 1}, {"term": "P", "member": false, "by": 3}]'  # noqa: E501
GOOD = f'{{"diagram": {DIAGRAM}, "trace": [], "decision": "satisfiable"}}'
PROOF = f'{{"trace": {TRACE}, "decision": "unsatisfiable"}}'
NO = '{"decision": "unsatisfiable"}'
BROKEN = GOOD.replace("contains", "disjoint")

WRAPPINGS = [
    "{}",
    "```json\n{}\n```",
    "\ufeff \n{}\n",
    "Here is my decision: see below.\n{}\nHope that helps!",
    "Let S = {{1, 2}} and a 5\" nail {{ be given. It's easy.\n{}",
    '<think>Maybe {{"decision": "unsatisfiable"}} or {{"decision": "satisfiable"}}?</think>{}',
    'It could be {{"decision": "unsatisfiable"}}, or {{"decision": "satisfiable"}}.</think>\n{}',
    '{}<thinking>{{"decision": "unsatisfiable"}} {{"decision": "satisfiable"}}</thinking>',
    '<THOUGHT>a</THOUGHT>[THINK]"decision": "satisfiable", "decision": "unsatisfiable"[/THINK]{}',
    '<|channel|>analysis<|message|>"decision": "satisfiable" "decision": "unsatisfiable"<|channel|>final<|message|>{}',
    "[{}]",
    '{{"answer": {}}}',
    "<answer>{}</answer>",
    "{0}\nOnce more:\n{0}",
    'The format is {{"trace": [...], "decision": "satisfiable" or "unsatisfiable"}}.\n{}',
    'Use {{"decision": "..."}}: {}',
    "{} \ud83d \x00",
    "[Reasoning] It is easy. [Answer] {}",
    '<|channel>thought {{"decision": "unsatisfiable"}} {{"decision": "satisfiable"}}<channel|>{}',
    '{{"decision": "unsatisfiable"}} {{"decision": "satisfiable"}} Wait, that is wrong. Final answer: {}',
    "$\\boxed{{{}}}$",
]


def scored(statements, reply):
    verdict = verify(statements, reply)
    return verdict.outcome, verdict.fault


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_wrapping_changes_nothing(wrapping):
    assert scored(SAT, wrapping.format(GOOD)) == ("right_explained", None)
    assert scored(UNSAT, wrapping.format(PROOF)) == ("right_explained", None)
    assert scored(SAT, wrapping.format(BROKEN)) == ("right_unexplained", "false_statement")


@pytest.mark.parametrize(
    "reply",
    [
        GOOD.upper(),
        json.dumps(GOOD),
        json.dumps(json.loads(GOOD), indent=2),
        GOOD.replace('"', "'"),
        GOOD.replace("}]", "},]").replace('"trace": [],', '"trace": [], // none needed\n'),
        GOOD.replace('"relation"', "relation").replace('"decision"', "decision"),
        GOOD.replace('"M"', '"circle M"')
        .replace('"S"', "\"'s'\"")
        .replace('"P"', '"the \u201cP\u201d circle"'),
        GOOD.replace('"M"', '"Set of M"').replace('"satisfiable"', '" Satisfiable. "'),
        GOOD.replace('"trace": []', '"trace": "nonsense", "note": "my decision { <think>"'),
        GOOD.replace('"trace": []', "'trace': None, 'note': 'it\\'s {'"),
        GOOD.replace('"satisfiable"', '"not unsatisfiable"'),
        f'{{"diagram": {DIAGRAM}}}\n**Decision:** satisfiable',
        f'Decision: satisfiable\n({{"diagram": {DIAGRAM}}})',
        f'In short: {{"decision": "satisfiable"}}. In full: {GOOD}',
        GOOD * 100,
        GOOD.replace(" ", "\xa0"),
    ],
)
def test_other_spellings_of_a_correct_reply(reply):
    assert scored(SAT, reply) == ("right_explained", None)


def test_spellings_of_terms_and_steps():
    assert scored(UNSAT, PROOF.replace("true", '"True"').replace("2", '"2"'))[0] == "right_explained"
    assert scored(UNSAT, PROOF.replace('"by": 1', '"by": true')) == ("right_unexplained", "malformed")
    reply = '{"diagram": [{"a": "big cats", "b": "CircleK", "relation": "equal"}], "decision": "satisfiable"}'
    assert scored(["All Big_Cats are Circle_K."], reply)[0] == "right_explained"


@pytest.mark.parametrize(
    ("reply", "outcome", "fault"),
    [
        ("Satisfiable.", "right_unexplained", "no_explanation"),
        ("Long story.\n\n## Final answer\n**unsatisfiable**", "wrong_unexplained", "no_explanation"),
        (NO, "wrong_unexplained", "no_explanation"),
        (GOOD.replace("satisfiable", "unsatisfiable"), "wrong_explained", "wrong_decision"),
        (GOOD.replace("inside", "subset"), "right_unexplained", "malformed"),
        (GOOD.replace('"M"', '"Ms"'), "right_unexplained", "unknown_term"),
        (GOOD.replace("}, {", "} {"), "right_unexplained", "malformed"),
        ('{"decision": "satisfiable", "diagram": [{"a": "M', "right_unexplained", "malformed"),
        ('{"decision": "satisfiable", "diagram": "circles"}', "right_unexplained", "malformed"),
        (GOOD + BROKEN, "right_unexplained", "false_statement"),
        (BROKEN + GOOD, "right_explained", None),
        (BROKEN + GOOD.replace("inside", "x"), "right_unexplained", "malformed"),
        (GOOD * 40 + BROKEN, "right_unexplained", "false_statement"),
        (GOOD + '{"decision": "satisfiable"}', "right_unexplained", "no_explanation"),
        (GOOD + PROOF.replace("}, {", "} {"), "wrong_unexplained", "malformed"),
        (GOOD + BROKEN.replace("satisfiable", "?"), "right_explained", None),
        (GOOD[:-1] + f', "rejected": {NO}}} Done.', "right_explained", None),
        (GOOD + '{"keys": ["decision"]} {"decision"}', "right_explained", None),
        (f"{NO}<think>Hmm.</think>No, wait.</think>{GOOD}", "right_explained", None),
        ("The set {1, 2", "unreadable", "no_decision"),
        (GOOD + NO, "wrong_unexplained", "no_explanation"),
        (GOOD + "\nAnswer: unsatisfiable", "wrong_unexplained", "no_explanation"),
        (GOOD + "\nFinal answer: unsatisfiable", "wrong_unexplained", "no_explanation"),
        (PROOF + "\nFinal answer: satisfiable", "right_unexplained", "no_explanation"),
        (
            NO.replace("}", f', "diagram": {DIAGRAM}}}') + "\nAnswer: satisfiable",
            "right_unexplained",
            "no_explanation",
        ),
        ('{"decision": "unsatisfiable", ' + GOOD[1:], "right_explained", None),
        ("", "unreadable", "no_decision"),
        ("I doubt that these are satisfiable, really.", "unreadable", "no_decision"),
        ("Satisfiable?", "unreadable", "no_decision"),
        ('{"decision": "valid"}', "unreadable", "no_decision"),
        ('{"decision": true}', "unreadable", "no_decision"),
        ('{"decision": "satisfiable|unsatisfiable"}', "unreadable", "no_decision"),
        ('{"decision": "satisfiable, I guess not"}', "unreadable", "no_decision"),
        ('Sure: {"decision": "satisfiable if S is empty"}', "unreadable", "no_decision"),
        ("I'm sorry, but I can't help with that.", "unreadable", "refusal"),
        (GOOD[:70], "unreadable", "cut_off"),
        (f"<think>{GOOD}", "unreadable", "cut_off"),
        (f"<think>{GOOD}</think>", "unreadable", "no_decision"),
    ],
)
def test_what_is_wrong_is_told_apart(reply, outcome, fault):
    assert scored(SAT, reply) == (outcome, fault)


@pytest.mark.parametrize(
    "reply",
    [
        f"{GOOD}\nFinal answer: unsatisfiable, because statement 3 fails.",
        f"{GOOD}\n**Final Answer:** The statements are unsatisfiable.",
        f"<answer>{GOOD}</answer>\nWait, that is wrong\n{PROOF}",
    ],
)
def test_a_withdrawn_answer_earns_nothing(reply):
    assert verify(SAT, reply).outcome == "wrong_unexplained"
    assert reward({"statements": SAT}, reply) == 0


@pytest.mark.parametrize(
    "reply",
    [
        f'The format is {{"diagram": [...], "trace": [...], "decision": "unsatisfiable"}}.\n{GOOD}',
        f"{PROOF}\nCorrection:\n{GOOD}",
        f"Case 1: S is outside P.\nVerdict: unsatisfiable\nCase 2: S is inside P.\n{GOOD}",
        f"<think>Hmm.</think>{GOOD}</think>",
        f"{GOOD}\n</think>",
        f"<|open|>think<|sep|>{PROOF}<|close|>think<|sep|><|open|>response<|sep|>{GOOD}<|close|>response<|sep|>",
        f"<think:opensource>{PROOF}</think:opensource>{GOOD}",
        f"<ifm|think>{PROOF}</ifm|think>{GOOD}",
        f"<|plamo:begin_think:plamo|>{PROOF}<|plamo:end_think:plamo|>{GOOD}",
    ],
)
def test_a_corrected_answer_stands(reply):
    assert scored(SAT, reply) == ("right_explained", None)


@pytest.mark.parametrize(
    "words", ["It must be unsatisfiable", "They cannot be satisfiable", "It can't be satisfiable"]
)
def test_an_answer_is_withdrawn_by_what_must_or_cannot_be(words):
    assert verify(SAT, f"{GOOD}\nFinal answer: {words}.").decision == "unsatisfiable"


@pytest.mark.parametrize(
    "doubtful", ["It fails to be satisfiable.", "The set is never satisfiable", "It is hardly satisfiable"]
)
def test_a_passage_in_doubt_decides_nothing_and_earns_no_reward(doubtful):
    assert verify(SAT, f"Final answer: {doubtful}").outcome == "unreadable"
    assert reward({"statements": SAT}, f"{GOOD}\nFinal answer: {doubtful}") == 0


def test_an_empty_world_explains_and_an_absent_one_does_not():
    item = {"statements": UNSAT, "empty_terms": True}
    assert scored(item, '{"individuals": [], "decision": "satisfiable"}') == ("right_explained", None)
    assert scored(item, '{"decision": "satisfiable"}') == ("right_unexplained", "no_explanation")
    item = {"statements": SAT, "explain": "individuals"}
    assert scored(item, '{"individuals": [], "decision": "satisfiable"}') == (
        "right_unexplained",
        "no_explanation",
    )
    assert (
        scored(item, '{"individuals": [["s", "m", "P"], []], "decision": "satisfiable"}')[0]
        == "right_explained"
    )


def test_for_validity_the_conclusion_stands_for_its_negation():
    item = {"statements": ["All M are P.", "All S are M.", "Some S are P."], "task": "validity"}
    assert scored(item, PROOF.replace("unsatisfiable", "valid")) == ("right_explained", None)
    item["statements"][2] = "No S are P."
    assert scored(item, GOOD.replace("satisfiable", "not valid")) == ("right_explained", None)


@pytest.mark.parametrize("text", [GOOD, f"```json\n{GOOD}\n```", f"{GOOD} But wait", GOOD[:-1], ""])
def test_a_reply_that_met_a_limit_of_length_is_cut_off(text):
    verdict = judge(verify(SAT, "").item, text, "length")
    assert (verdict.outcome, verdict.fault, verdict.claim) == ("unreadable", "cut_off", None)


def test_a_refusal_that_the_server_states_holds_no_answer():
    assert judge(verify(SAT, "").item, GOOD, "refusal").fault == "refusal"


def test_any_correct_reply_survives_any_wrapping():
    random = Random(3)
    for settings in ({}, {"task": "validity"}, {"empty_terms": True}, {"task": "chain", "length": 7}):
        for item in make_items(limit=300, **settings):
            reply = json.dumps(json.loads(item.correct_reply()), indent=random.choice([None, 1]))
            reply = random.choice([str, str.upper, str.title])(reply)
            assert verify(item, random.choice(WRAPPINGS).format(reply)).explained, reply


def test_damaged_replies_never_crash_and_never_prove_a_falsehood():
    random = Random(4)
    pieces = [
        *"{}[]\",:\\\n'",
        "null",
        "1e999",
        "9" * 5000,
        "<think>",
        "</think>",
        '"decision":',
        "\udc00",
        NO,
        TRACE,
    ]
    item = verify(["All M are P.", "All S are M.", "Some S are not P."], "").item
    for _ in range(6000):
        text = random.choice([GOOD, PROOF])
        for _ in range(random.randint(1, 4)):
            start = random.randrange(len(text) + 1)
            text = text[:start] + random.choice([*pieces, ""]) + text[start + random.choice([0, 1, 9]) :]
        verdict = verify(item, text)
        assert verdict.outcome in OUTCOMES and not verdict.explanation_correct


@pytest.mark.parametrize(
    "unit",
    [
        "{",
        "}",
        "[",
        '{"',
        '"\\',
        ",'",
        " ",
        "\n",
        "-\n",
        ", ",
        "//",
        ",//\n",
        "a",
        "<think>",
        '{"a":',
        '{"decision":',
        NO,
        "decision ",
    ],
)
@pytest.mark.parametrize("frame", ["{}", '{{"decision": "satisfiable", "diagram": {} x}}'])
def test_a_megabyte_of_junk(unit, frame):
    assert not verify(SAT, frame.format(unit * (1_000_000 // len(unit)))).explanation_correct


def test_nested_answers_and_huge_terms():
    assert not verify(SAT, '{"decision": "satisfiable", "x": ' * 30_000 + "1" + "}" * 30_000).explained
    assert verify(SAT, GOOD.replace('"M"', '"' + "the " * 250_000 + '"')).fault == "unknown_term"
