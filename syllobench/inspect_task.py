"""The benchmark as an Inspect task: `inspect eval syllobench/syllogisms -T surface=random`."""

from collections import defaultdict
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageAssistant, ChatMessageSystem, ChatMessageUser, get_model
from inspect_ai.model._generate_config import active_generate_config
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver

from syllobench.api.judging import make_items
from syllobench.errors import UsageError
from syllobench.items.typed import exported_item
from syllobench.scoring.judge import judge
from syllobench.scoring.scorecard import FIRST_REPLIES, TOO_MANY_CUT, void_message
from syllobench.subjects import blame
from syllobench.subjects.blame import Next, RequestFault
from syllobench.subjects.protocol import Reply

_FAULT = "syllobench_fault"
_ROLES: dict[str, Any] = {
    "system": ChatMessageSystem,
    "user": ChatMessageUser,
    "assistant": ChatMessageAssistant,
}


@task
def syllogisms(**settings: Any) -> Task:
    """Takes the settings of `syllobench items`."""
    items = make_items(**settings)
    samples = [
        Sample(
            id=item.id,
            input=[_ROLES[message["role"]](content=message["content"]) for message in item.messages],
            metadata={**item.export(), "messages": None},
        )
        for item in items
    ]
    # An item that cannot be scored is refused before it is paid for.
    exported_item(samples[0].metadata or {})
    suite = items[0].tags.get("suite")
    named: dict[str, Any] = {"version": suite, "metadata": {"suite": suite}} if suite else {}
    return Task(dataset=samples, solver=ask(), scorer=verifier(), **named)


@solver
def ask() -> Solver:
    """As `generate`, but an error about one prompt does not end the evaluation, and a limit set too low does."""
    cuts: defaultdict[str, list[bool]] = defaultdict(list)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        # Inspect gives some providers a cap by itself, which is not the user's.
        cap = active_generate_config().max_tokens or get_model().config.max_tokens
        try:
            state = await generate(state)
        except Exception as error:
            fault = _fault_behind(error)
            if not fault or fault.cause.then not in (Next.SCORE, Next.REJECT):
                raise
            state.store.set(_FAULT, [fault.cause.name, fault.said])
        reply, earlier = _reply_of(state), cuts[str(state.model)]
        if not reply.error and len(earlier) < FIRST_REPLIES:
            limit = blame.server_limit(reply, cap)
            earlier.append(limit is not None)
            if limit and sum(earlier) >= TOO_MANY_CUT:
                said = void_message(sum(earlier), len(earlier), limit)
                raise UsageError(f"{said} If Inspect chose the limit, a higher --max-tokens raises it.")
        return state

    return solve


def _fault_behind(error: BaseException | None) -> RequestFault | None:
    """Inspect wraps the SDK's error in one of its own, which quotes the request, so the innermost is read."""
    if error is None:
        return None
    status, said = getattr(error, "status_code", None), getattr(error, "body", None) or str(error)
    return _fault_behind(error.__cause__) or (blame.classify(status, said, {}) if status else None)


def _reply_of(state: TaskState) -> Reply:
    """What a run of ours would have logged."""
    output = state.output
    reply = Reply(id=str(state.sample_id), text=output.completion)
    if usage := output.usage:
        reply.input_tokens = usage.input_tokens + (usage.input_tokens_cache_write or 0)
        reply.cached_tokens, reply.output_tokens = usage.input_tokens_cache_read, usage.output_tokens
    try:
        if stored := state.store.get(_FAULT):
            raise RequestFault(blame.CAUSES[stored[0]], stored[1])
        if output.stop_reason == "model_length" and not reply.output_tokens:
            raise RequestFault(blame.TOO_LONG, "The prompt does not fit the server's context.")
        reply.finish = blame.finish_of(output.stop_reason)
    except RequestFault as fault:
        fault.mark(reply)
    return reply


@scorer(
    metrics={name: [mean(), stderr(cluster="form")] for name in ("simple_accuracy", "explained_accuracy")}
)
def verifier() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        item = exported_item(state.metadata)
        reply = _reply_of(state)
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
