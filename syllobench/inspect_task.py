"""The benchmark as an Inspect task: `inspect eval syllobench/syllogisms -T surface=random`."""

from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageAssistant, ChatMessageSystem, ChatMessageUser
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import TaskState, generate

from syllobench.api import make_items
from syllobench.items.typed import exported_item
from syllobench.scoring.judge import judge
from syllobench.subjects.protocol import FINISHES

_ROLES: dict[str, Any] = {
    "system": ChatMessageSystem,
    "user": ChatMessageUser,
    "assistant": ChatMessageAssistant,
}


@task
def syllogisms(**settings: Any) -> Task:
    """Takes the settings of `syllobench items`."""
    samples = [
        Sample(
            id=item.id,
            input=[_ROLES[message["role"]](content=message["content"]) for message in item.messages],
            metadata={**item.export(), "messages": None},
        )
        for item in make_items(**settings)
    ]
    return Task(dataset=samples, solver=generate(), scorer=verifier())


@scorer(
    metrics={name: [mean(), stderr(cluster="form")] for name in ("simple_accuracy", "explained_accuracy")}
)
def verifier() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        item = exported_item(state.metadata)
        verdict = judge(item, state.output.completion, FINISHES.get(state.output.stop_reason, "stop"))
        return Score(
            value={
                "simple_accuracy": int(verdict.decision_correct),
                "explained_accuracy": int(verdict.explained),
            },
            explanation=verdict.reason,
            metadata={"outcome": verdict.outcome, "fault": verdict.fault},
        )

    return score
