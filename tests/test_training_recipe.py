"""The manual's verl recipe fits the items that its own commands export."""

import importlib
import json
import re
import shlex
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[1] / "docs" / "training.md").read_text("utf-8")
RECIPE = dict(re.findall(r"(\S+)=(\S+)", re.search(r"verl\.trainer\.main_ppo(.*?)```", PAGE, re.S)[1]))
# A token is at least one byte, whatever the tokeniser. A chat template adds tokens of its own.
TEMPLATE_TOKENS = 300


def size(text):
    return len(text.encode())


@pytest.fixture
def files(cli):
    commands = re.findall(r"^syllobench (items .*) > (\S+)$", PAGE, re.M)
    exported = {name: cli(*shlex.split(command)).lines for command, name in commands}
    return exported[RECIPE["data.train_files"]], exported[RECIPE["data.val_files"]]


def test_the_lengths_and_batches_fit_and_the_reward_pays_for_the_answers(files):
    train, validation = files
    longest = max(sum(size(turn["content"]) for turn in row["prompt"]) for row in train + validation)
    assert longest + TEMPLATE_TOKENS <= int(RECIPE["data.max_prompt_length"])
    assert max(size(row["answer"]) for row in validation) <= int(RECIPE["data.max_response_length"])

    batch = int(RECIPE["data.train_batch_size"])
    assert train and len(train) % batch == 0  # verl drops a last batch that is not full.
    assert batch % int(RECIPE["actor_rollout_ref.actor.ppo_mini_batch_size"]) == 0
    assert not {json.dumps(row["prompt"]) for row in train} & {
        json.dumps(row["prompt"]) for row in validation
    }

    module = importlib.import_module(RECIPE["reward.custom_reward_function.path"].removeprefix("pkg://"))
    reward = getattr(module, RECIPE["reward.custom_reward_function.name"])
    for row in validation:
        truth = row["reward_model"]["ground_truth"]
        assert reward(data_source=row["data_source"], solution_str=row["answer"], ground_truth=truth) == 1
