"""A run's verdicts and totals, built up reply by reply: live, or from the log."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from ..errors import UsageError
from ..intake.bulk import no_collection
from ..items.item import Item
from ..items.prompts import feedback_prompt
from ..runs.agenda import Agenda
from ..runs.manifest import digest_of
from ..runs.spending import Spending
from ..runs.store import Run
from ..subjects.blame import may_be_billed, server_limit, why_no_text
from ..subjects.protocol import Reply
from .judge import Verdict, judge, unanswered

if TYPE_CHECKING:
    from ..horizon.search import Climb

# So many of a run's first replies, cut at a limit that the user did not set, are a mistake in the set-up.
TOO_MANY_CUT, FIRST_REPLIES = 4, 32
# Our prompts have fewer than four, in any tokenizer.
_MOST_CHARACTERS_A_TOKEN = 6


class Effort(NamedTuple):
    """What an item's first round took. The tokens and seconds are the scored reply's; the cost is of all tries."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost: float | None = None
    latency: float | None = None
    tries: int = 0
    asked_again: bool = False
    """The scored reply came after a try that the model may have been working on."""
    cut_by_server: bool = False
    """The scored reply ended at a limit of length that was not the user's."""


_NO_EFFORT = Effort()


def void_message(cut: int, replies: int, limit: str) -> str:
    return (
        f"{cut} of the first {replies} replies were cut off at {limit}, so this run has no score. "
        "Raise the server's context length or output limit, or accept the limit with a --max-tokens below it."
    )


class Scorecard:
    @no_collection()
    def __init__(self, run: Run, items: Sequence[Item] | None = None) -> None:
        self.run = run
        self.name = run.name
        self.manifest = run.manifest
        replies: Iterable[Reply] = run.replies()
        if run.manifest.grows_to:
            # In this order, since a run that is still growing stores an item before its reply.
            replies, items = list(replies), run.items()
        self._items = {item.id: item for item in items or run.items()}
        self._cap = run.manifest.sampling.cap()
        self._first: dict[str, Verdict] = {}
        self.agenda = Agenda(self._items.values(), growing=bool(run.manifest.grows_to))
        self.spending = Spending()
        self.later: dict[str, list[Verdict]] = {}
        """The verdicts on an item's further tries, under feedback."""
        self.answered = self.right = self.explained = 0
        self.versions: dict[str, int] = {}
        self.effort: dict[str, Effort] = {}
        """For each item that has been tried."""
        self.server_limit: str | None = None
        """Names the limit that first cut a reply, of those that the user did not set."""
        self.void: str | None = None
        """Why the run has no score and is never resumed."""
        self._replies = self._early_cuts = self._undercounted = 0
        self._interrupted: set[str] = set()
        self._tools: Counter[str] = Counter()
        briefing = run.manifest.briefing
        self._shared_characters = len(briefing.template) + sum(
            len(turn["content"]) for turn in briefing.opening
        )
        if run.manifest.grows_to:
            self.extend([])
            self.agenda.grows = lambda: bool((climb := self.climb) and climb.next_sizes())
        for reply in replies:
            if reply.id not in self._items:
                raise UsageError(
                    f"{run.folder} is damaged: it has a reply to {reply.id!r}, which is not an item."
                )
            self.add(reply)
        if run.ended_early:
            self.drop_unasked()

    @property
    def verdicts(self) -> list[Verdict]:
        """Of the first try at each item."""
        return self._verdicts_without(self.agenda.beyond_reach)

    def _verdicts_without(self, left_out: Container[str]) -> list[Verdict]:
        return [
            self._first.get(key) or unanswered(item)
            for key, item in self._items.items()
            if key not in left_out
        ]

    @property
    def size(self) -> int:
        return len(self._items) - len(self.agenda.beyond_reach)

    @property
    def missing(self) -> int:
        return self.size - self.answered

    @property
    def accuracies(self) -> dict[str, float]:
        """Simple and, if it is asked for, explained accuracy so far; empty until an item is answered."""
        counts = {"simple": self.right}
        if self.manifest.rules.explained:
            counts["explained"] = self.explained
        return {name: count / self.answered for name, count in counts.items() if self.answered}

    @property
    def suspicions(self) -> list[str]:
        """What may be wrong with the run, though nothing proves it."""
        lines = [
            f"The server ran {tools} for {count:,} of the replies." for tools, count in self._tools.items()
        ]
        if self._undercounted:
            lines.append(
                f"The server counted too few tokens for {self._undercounted:,} of the prompts, "
                "so it may have cut them to fit its context. Their replies are scored."
            )
        return lines

    @property
    def climb(self) -> "Climb | None":
        """Of a horizon run."""
        if not self.manifest.grows_to:
            return None
        from ..horizon.search import Climb

        # A suite's horizon is short, and a server's limit there says nothing about the model.
        cut = {key for key, effort in self.effort.items() if effort.cut_by_server}
        excused = cut if self.manifest.suite else set()
        return Climb(self._verdicts_without(()), self.manifest.grows_to, self.agenda.beyond_reach, excused)

    def extend(self, items: Sequence[Item]) -> None:
        """The card's manifest, unlike the stored one, describes all the items that the run has grown to."""
        self._items |= {item.id: item for item in items}
        self.agenda.extend(items)
        self.manifest = replace(
            self.manifest, items=len(self._items), digest=digest_of([*self._items.values()])
        )

    def drop_unasked(self) -> None:
        """A run that ended early on purpose consists of the items that it asked."""
        for key in self._items.keys() - self._first.keys():
            del self._items[key]
            self.agenda.drop(key)

    def add(self, reply: Reply) -> None:
        question = self.agenda.question(reply.id)
        self.spending.add(reply, question.weight if question else 1)
        if question is None or question.round != reply.round:
            return  # Answered before: the first reply stands.
        if reply.error:
            self.agenda.failed(reply)
            if reply.round == 0:
                fault = "rejected" if reply.rejected else "no_reply"
                self._first[reply.id] = unanswered(question.item, fault, reply.error)
                self._note_failure(reply)
            return

        if version := reply.version:
            self.versions[version] = self.versions.get(version, 0) + 1
        self._look_for_suspicions(question.item, reply)
        limit = server_limit(reply, self._cap)
        self._test_the_set_up(question.item, limit)
        verdict = judge(question.item, reply.text, reply.finish)
        if why := why_no_text(reply):
            verdict = verdict._replace(reason=why)
        if reply.round == 0:
            self._first[reply.id] = verdict
            self.answered += 1
            self.right += verdict.decision_correct
            self.explained += verdict.explained
            self._note_effort(reply, limit)
        else:
            self.later.setdefault(reply.id, []).append(verdict)
        reason = verdict.reason if reply.round < self.manifest.sampling.feedback else None
        self.agenda.answered(reply, reason and feedback_prompt(reason))

    def _note_failure(self, reply: Reply) -> None:
        before = self.effort.get(reply.id, _NO_EFFORT)
        cost = before.cost if reply.cost is None else reply.cost + (before.cost or 0)
        self.effort[reply.id] = Effort(cost=cost, tries=before.tries + reply.tries)
        if may_be_billed(reply):
            self._interrupted.add(reply.id)

    def _note_effort(self, reply: Reply, limit: str | None) -> None:
        before = self.effort.get(reply.id, _NO_EFFORT)
        self.effort[reply.id] = Effort(
            reply.input_tokens,
            reply.output_tokens,
            reply.reasoning_tokens,
            None if reply.cost is None else reply.cost + (before.cost or 0),
            reply.latency,
            before.tries + reply.tries,
            reply.id in self._interrupted,
            limit is not None,
        )
        self.server_limit = self.server_limit or limit

    def _test_the_set_up(self, item: Item, limit: str | None) -> None:
        """Every reply counts towards the first few, whatever its round of feedback."""
        self._replies += 1
        if limit and self._replies <= FIRST_REPLIES and self._should_fit(item):
            self._early_cuts += 1
            if self._early_cuts == TOO_MANY_CUT:
                self.void = void_message(self._early_cuts, self._replies, limit)

    def _should_fit(self, item: Item) -> bool:
        """A horizon run grows its items until something gives, so only the smallest test the set-up."""
        if not self.manifest.grows_to:
            return True
        scale = item.task.scale
        assert scale
        return int(item.tags[scale.tag]) == min(int(one.tags[scale.tag]) for one in self._items.values())

    def _look_for_suspicions(self, item: Item, reply: Reply) -> None:
        if reply.tools:
            self._tools[reply.tools] += 1
        if reply.input_tokens:
            read = reply.input_tokens + (reply.cached_tokens or 0)
            self._undercounted += self._shared_characters + len(item.text) > _MOST_CHARACTERS_A_TOKEN * read
