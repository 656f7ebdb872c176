"""The benchmark as an Inspect task: `inspect eval syllobench/syllogisms -T surface=random`."""

from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.log import transcript
from inspect_ai.model import ChatMessageAssistant, ChatMessageSystem, ChatMessageUser
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver

from syllobench.api.judging import make_items
from syllobench.items.item import Item
from syllobench.items.typed import exported_item
from syllobench.scoring.judge import judge
from syllobench.subjects import blame
from syllobench.subjects.blame import Next, RequestFault
from syllobench.subjects.endpoint.context import ContextWatch
from syllobench.subjects.protocol import Question, Reply

_FAULT = "syllobench_fault"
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
    exported_item(
        samples[0].metadata or {}
    )  # An item that cannot be scored is refused before it is paid for.
    return Task(dataset=samples, solver=ask(), scorer=verifier())


@solver
def ask() -> Solver:
    """As `generate`, but an error that is about one prompt does not end the whole evaluation."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        try:
            return await generate(state)
        except Exception as error:
            fault = _fault_behind(error)
            if not fault or fault.cause.then not in (Next.SCORE, Next.REJECT):
                raise
            state.store.set(_FAULT, [fault.cause.name, fault.said])
            return state

    return solve


def _fault_behind(error: BaseException | None) -> RequestFault | None:
    """Inspect wraps the SDK's error in one of its own, which quotes the request, so the innermost is read."""
    if error is None:
        return None
    status, said = getattr(error, "status_code", None), getattr(error, "body", None) or str(error)
    return _fault_behind(error.__cause__) or (blame.classify(status, said, {}) if status else None)


def _reply_of(state: TaskState, item: Item) -> Reply:
    """What a run of ours would have logged."""
    output, model = state.output, str(state.model)
    reply = Reply(id=item.id, text=output.completion)
    if usage := output.usage:
        reply.input_tokens = usage.input_tokens + (usage.input_tokens_cache_write or 0)
        reply.cached_tokens, reply.output_tokens = usage.input_tokens_cache_read, usage.output_tokens
    try:
        if stored := state.store.get(_FAULT):
            raise RequestFault(blame.CAUSES[stored[0]], stored[1])
        if output.stop_reason == "model_length":
            raise RequestFault(blame.TOO_LONG, "The prompt and reply do not fit the server's context.")
        reply.finish = blame.finish_of(output.stop_reason)
    except RequestFault as fault:
        fault.mark(reply)
    ollama = model.startswith("ollama/")
    watch = ContextWatch(model, is_hosted=lambda: not ollama)
    cut = watch.find_cut(Question(item), reply, ollama=ollama)
    caps = [event.config.max_tokens for event in transcript().events if event.event == "model"]
    if cut := cut or blame.cut_by_server(reply, caps[-1] if caps else None):
        cut.mark(reply)
    return reply


@scorer(
    metrics={name: [mean(), stderr(cluster="form")] for name in ("simple_accuracy", "explained_accuracy")}
)
def verifier() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        item = exported_item(state.metadata)
        reply = _reply_of(state, item)
        if reply.error:
            fault = "rejected" if reply.rejected else "no_reply"
            return Score.unscored(explanation=reply.error, metadata={"outcome": "missing", "fault": fault})
        verdict = judge(item, reply.text, reply.finish)
        return Score(
            value={
                "simple_accuracy": int(verdict.decision_correct),
                "explained_accuracy": int(verdict.explained),
            },
            explanation=blame.why_no_text(reply) or verdict.reason,
            metadata={"outcome": verdict.outcome, "fault": verdict.fault},
        )

    return score
