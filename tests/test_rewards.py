import json
import subprocess
import sys
from collections import Counter

import pytest

import syllobench
from syllobench import rewards
from syllobench.draw import Draw

TASKS = [
    {},
    {"explain": "individuals"},
    {"task": "validity"},
    {"task": "validity", "empty_terms": True},
    {"task": "conclusion"},
    {"task": "chain", "length": [3, 8]},
    {"task": "sorites", "terms": [6, 12], "pairs": 4},
]
each_task = pytest.mark.parametrize("settings", TASKS, ids=lambda one: "-".join(map(str, one.values())))


def reply_of(strategy, item):
    claim = item.task.strategies()[strategy](item.problem, item.rules, lambda: Draw(item.id))
    return item.task.write(claim, item.rules)


def copying_earns(items):
    return sum(syllobench.reward(item, reply_of("copy", item)) for item in items) / len(items)


def rows_of(settings):
    items = syllobench.training_items(limit=12, **settings)
    return json.loads(json.dumps([item.export(answers=True) for item in items]))


def columns_of(rows):
    return {name: [row[name] for row in rows] for name in rows[0]}


@each_task
def test_a_reward_is_what_a_run_would_score(settings):
    seen = Counter()
    for item in syllobench.make_items(limit=24, **settings):
        right = json.loads(item.correct_reply())
        swapped = [
            json.dumps(right | {"decision": one}) for one in item.schema["properties"]["decision"]["enum"]
        ]
        for reply in [*swapped, *(reply_of(name, item) for name in ("copy", "random", "majority")), "", "{"]:
            earned = syllobench.reward(item.export(), reply)
            assert earned == syllobench.verify(item, reply).explained
            seen[earned] += 1
    assert seen[0] and seen[1]


@each_task
def test_copying_earns_little_on_training_items(settings):
    items = syllobench.training_items(**settings)
    assert copying_earns(items) <= 0.25
    assert len({item.id for item in items}) == len({item.prompt for item in items}) == len(items)


@pytest.mark.parametrize("settings", [{"limit": 3}, {"limit": 30, "stratify": True}, {"repeats": 2}])
def test_copying_earns_little_on_any_sample(settings):
    items = syllobench.training_items(seed=5, **settings)
    assert len({item.prompt for item in items}) == settings.get("limit", 512)
    assert copying_earns(items) <= 0.25


def test_training_items_leave_the_benchmarks_beside_them_alone():
    mixed = syllobench.make_items(surface=["symbols", "training"])
    assert mixed[:256] == syllobench.make_items(surface="symbols")
    assert copying_earns(mixed[:256]) == 210 / 256 and copying_earns(mixed[256:]) == 0.25


def test_training_items_come_smallest_first():
    items = syllobench.training_items(task="sorites", terms=[12, 6, 9], pairs=2, repeats=2)
    assert [item.tags["terms"] for item in items] == [6] * 8 + [9] * 8 + [12] * 8


def test_answers_are_exported_only_when_asked_for(cli):
    for options in ([], ["--surface", "training"]):
        assert not {"answer", "hard"} & cli("items", "--limit", 1, *options).lines[0].keys()
    rows = cli("items", "--surface", "symbols", "--answers").lines
    assert all(syllobench.verify(row, row["answer"]).explained for row in rows)
    assert sum(row["hard"] for row in rows) == 46


def test_an_answer_that_cannot_be_found_is_null_and_never_wrong(cli):
    result = cli("items", "--task", "sorites", "--terms", 200, "--pairs", 1, "--answers")
    (answered,) = [row for row in result.lines if row["answer"] is not None]
    assert syllobench.reward(answered, answered["answer"]) == 1 and "answer is null" in result.err


@each_task
def test_trl_and_verl_are_called_as_they_call(settings):
    rows = rows_of(settings)
    texts = [row["answer"] if place % 2 else "No idea." for place, row in enumerate(rows)]
    expected = [0.0, 1.0] * (len(rows) // 2)
    columns = columns_of(rows)
    prompts = columns.pop("prompt")
    assert prompts == columns["messages"]
    for completions in (texts, [[{"role": "assistant", "content": text}] for text in texts]):
        call = {"prompts": prompts, "completions": completions, "completion_ids": [[0]] * len(rows)}
        assert rewards.trl(**call, trainer_state=None, **columns) == expected
    assert expected == [
        rewards.verl(
            data_source=row["data_source"],
            solution_str=text,
            ground_truth=row["reward_model"]["ground_truth"],
            extra_info=row["extra_info"],
        )
        for row, text in zip(rows, texts, strict=True)
    ]


def test_rows_of_every_task_survive_one_parquet_file():
    datasets = pytest.importorskip("datasets.arrow_dataset", reason="Hugging Face datasets is not installed")
    datasets.Dataset.from_list([row for one in TASKS for row in rows_of(one)]).to_parquet("rows.parquet")
    columns = datasets.Dataset.from_parquet("rows.parquet", cache_dir="cache").to_dict()
    assert set(rewards.trl(completions=columns["answer"], **columns)) == {1.0}


@pytest.mark.parametrize(
    ("template", "earned"),
    [
        ("Maybe GOOD But wait, let me check the", 0),
        ("GOOD\nSo the answer is DECISION, but wait", 0),
        ("GOOD<think>Let me check", 0),
        ("<think>Maybe GOOD", 0),
        ("GOOD\nOr:\n```json", 0),
        ("Hmm.</think>\n```json\nGOOD\n```\n<|im_end|>", 1),
        ("<answer>GOOD</answer><end_of_turn></s>", 1),
        ("GOOD\n**Final answer:** The statements are DECISION.", 1),
        ("GOOD\n$\\boxed{DECISION}$", 1),
    ],
)
@pytest.mark.parametrize("explain", ["diagram", "none"])
def test_a_reward_pays_only_when_the_answer_ends_the_text(template, earned, explain):
    (item,) = syllobench.make_items(limit=1, explain=explain)
    reply = template.replace("GOOD", item.correct_reply()).replace("DECISION", item.truth().decisions[0])
    assert syllobench.reward(item, reply) == earned


def test_only_the_last_assistant_message_counts():
    row = rows_of({})[0]
    right, wrong = ({"role": "assistant", "content": text} for text in (row["answer"], "No idea."))
    parts = {"role": "assistant", "content": [{"type": "text", "text": row["answer"]}]}
    told = {"role": "user", "content": row["answer"]}
    replies = [[wrong, right], [parts], right, [right, wrong], [told], [{**right, "content": None}], []]
    assert [syllobench.reward(row, reply) for reply in replies] == [1, 1, 1, 0, 0, 0, 0]


@pytest.mark.parametrize(
    "call",
    [
        lambda: rewards.trl(prompts=["p"], completions=["c"], completion_ids=[[0]]),
        lambda: rewards.trl(completions=["c", "d"], **columns_of(rows_of({})[:1])),
        lambda: rewards.verl("syllobench", "c", "valid", {}),
        lambda: rewards.reward(rows_of({})[0], None),
        lambda: rewards.reward(None, "c"),
    ],
)
def test_a_trainer_wired_wrongly_gets_an_error_and_not_a_reward_of_0(call):
    with pytest.raises(syllobench.UsageError):
        call()


def test_rewards_need_no_import_of_their_own():
    subprocess.run([sys.executable, "-c", "import syllobench; syllobench.rewards.trl"], check=True)
