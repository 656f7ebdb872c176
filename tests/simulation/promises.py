"""The seven promises, as rules about one command and the provider's record. Each rule yields its breaches."""

import json
import re
from collections import Counter, defaultdict
from itertools import groupby
from math import isclose
from pathlib import Path
from typing import NamedTuple

from .provider import MISTYPED, PRICE, REFUSALS
from .scenario import SERVER_LIMIT
from .user import SECRET

OUTCOMES = ("right_explained", "right_unexplained", "wrong_explained", "wrong_unexplained", "unreadable")
OUT_OF_CREDIT = ("no credit", "usage limit", "no credits")
MOST_OVERSPENT = 0.05
RULES = {}
_AMPLE_BUDGET = 10_000


class Breach(NamedTuple):
    step: int
    promise: int
    rule: str
    words: str

    def __str__(self):
        return f"Step {self.step} breaks promise {self.promise} ({self.rule}): {self.words}"


def breaches_of(command, record):
    return [
        Breach(command.number + 1, promise, rule.__name__, words)
        for rule, promise in RULES.items()
        for words in dict.fromkeys(rule(command, record))
    ]


def promise(number):
    def register(rule):
        RULES[rule] = number
        return rule

    return register


# 1. A model gets one attempt at an item.


@promise(1)
def a_failure_of_the_model_stands(command, record):
    for earlier in _asked_again(command, record):
        if earlier.received is not None and earlier.end != "stop":
            yield f"An item was asked again after a reply that ended as {earlier.end!r}."


@promise(1)
def a_stream_is_not_interrupted(command, record):
    interrupted = set()
    for attempt in command.tries:
        if (attempt.who, attempt.question) in interrupted:
            yield "A stream was dropped while it was bringing text, and its item was asked again."
        if attempt.cut_while_writing:
            interrupted.add((attempt.who, attempt.question))


@promise(1)
def the_score_is_of_first_replies(command, record):
    for run in _scored(command):
        wrote = Counter(reply.outcome for reply in run.answers())
        reported = +Counter({outcome: run.row[outcome] for outcome in OUTCOMES})
        if reported != wrote:
            yield f"The report has {dict(reported)}, and the model's first replies were {dict(wrote)}."
        elif run.row.get("cut_off", 0) != (cut := sum(reply.cut_off for reply in run.answers())):
            yield f"cut_off is {run.row.get('cut_off')}, and {cut} replies were cut off."


@promise(1)
def second_tries_are_counted(command, record):
    for run in _scored(command):
        surely = maybe = 0
        for reply in run.answers():
            before = [one for one in run.tries[: run.tries.index(reply)] if one.question == reply.question]
            surely += any(one.end and not one.killed for one in before)
            maybe += any(not one.turned_away for one in before)
        if not surely <= run.row.get("asked_again", 0) <= maybe:
            yield f"asked_again is {run.row.get('asked_again')}, and should be from {surely} to {maybe}."


@promise(1)
def a_mistaken_limit_voids_the_run(command, record):
    for run in command.runs.values():
        if run.void(before=command.number):
            # A new run whose every try was refused leaves no folder, so its tries are filed under the old one.
            if any(attempt.command == command.number and attempt.end for attempt in run.tries):
                yield "A run was resumed after the server had cut 4 of its first 32 replies."
        elif run.void() and command.user.study.extra != "tools":
            if run.row["explained_accuracy"] is not None or run.row.get("horizon") is not None:
                yield "A run has a score, though the server cut 4 of its first 32 replies."
            if command.code == 0:
                yield "The exit code is 0, though the server cut 4 of the first 32 replies."
            if not command.event and "--max-tokens" not in command.said:
                yield "The server's limit stopped a run, and the message does not offer --max-tokens."


@promise(1)
def the_servers_limit_is_named(command, record):
    if command.step.command != "run" or command.code != 0:
        return
    for run in _scored(command):
        cut = sum(reply.end == "limit" for reply in run.answers())
        most = f"{100 * (run.explained + cut) / max(1, len(run.answers())):.1f}"
        if cut and not (f"{SERVER_LIMIT:,}" in command.said and most in command.said):
            yield f"The table does not name the server's limit, or say that the score could have been {most}%."


@promise(1)
def feedback_not_yet_in_gives_no_figure(command, record):
    for run in _scored(command):
        second = {reply.question[:2]: reply for reply in run.replies() if reply.round}
        failed = [one for one in run.answers() if one.outcome != "right_explained" and one.end == "stop"]
        waiting = [one for one in failed if one.question[:2] not in second]
        figure = run.row.get("explained_after_1")
        if command.user.study.extra == "feedback" and waiting and (figure is not None or run.row["complete"]):
            yield f"With feedback still due, explained_after_1 is {figure} and complete is {run.row['complete']}."


# 2. A verdict rests on this command's replies.


@promise(2)
def a_verdict_is_fresh(command, record):
    for verdict, run in command.judged:
        old = [reply for reply in run.replies() if reply.command < command.number]
        if old and not (run.job.command == "check" and run.open_batch(before=command.number)):
            yield f"The verdict {verdict['status']!r} rests on replies to an earlier command."
        accuracy, answered = verdict["explained_accuracy"], len(run.answers())
        if not (answered and isclose(accuracy, run.explained / answered)):
            yield f"The verdict has {accuracy}, for {run.explained} of {answered}."


@promise(2)
def a_broken_model_is_a_regression(command, record):
    if "--accept" in command.arguments or command.named_baseline:
        return
    for verdict, run in command.judged:
        job, baseline = record.baselines.get((command.home, run.job._replace(cap=None)), (None, None))
        collapsed = job == run.job and baseline.explained >= 10 and not run.explained
        if collapsed and (verdict["status"] != "regression" or command.code not in (1, "killed")):
            yield f"{baseline.explained} items broke and none was fixed, and the exit code is {command.code}."


# 3. A check that compared nothing does not pass unnoticed.


@promise(3)
def a_new_baseline_is_a_decision(command, record):
    if command.step.command != "check" or "--accept" in command.arguments or command.named_baseline:
        return
    held = record.held(command.home)
    new = {job.who for job in command.jobs if job not in held}
    if new and any(job not in command.jobs for job in held):
        if any(attempt.who in new for attempt in command.tries):
            yield f"The folder has a baseline that this check does not use. It paid, and exited {command.code}."
        elif command.code != "killed" and not (command.code in (1, 2) and "--accept" in command.said):
            yield f"A check that needs a decision exited {command.code}, or did not offer --accept."


@promise(3)
def a_pass_compared_something(command, record):
    if command.step.command == "check" and command.code == 0 and len(command.judged) != len(command.jobs):
        yield f"The exit code is 0, with verdicts on {len(command.judged)} of {len(command.jobs)} checks."
    for verdict, run in command.judged:
        had_one = run.job in record.held(command.home) and "--accept" not in command.arguments
        if not verdict["comparison"] and (verdict["status"] == "pass" or had_one):
            yield f"The verdict is {verdict['status']!r}, and nothing was compared."


@promise(3)
def a_baseline_is_never_deleted(command, record):
    replaced = {(command.home, run.job._replace(cap=None)) for _, run in command.judged}
    for key, (_, run) in record.baselines.items():
        moved = key in replaced and ("--accept" in command.arguments or command.named_baseline)
        if not moved and not (run.folder / "run.json").exists():
            yield f"The run that the baseline of {key[0]!r} names was deleted."


# 4. A budget is a ceiling.


def spending(command, record):
    """The tries that this command's budget has to cover."""
    tries = {*command.tries, *(one for run in command.runs.values() for one in run.tries)}
    for one in record.commands:
        alike = (one.step.command, one.home) == (command.step.command, command.home)
        if alike and one.is_study and command.is_study:
            tries.update(one.tries)
    return tries


def overspent(command, record):
    """For a command with no cap that met its budget: whether it passed it by over 10% and over one reply."""
    budget, bills = command.user.budget, [attempt.bill for attempt in spending(command, record)]
    if command.user.study.cap or not budget or not any(attempt.bill for attempt in command.tries):
        return None
    if sum(bills) <= budget and "budget" not in command.said.lower():
        return None
    return sum(bills) > budget + max(0.1 * budget, *bills)


@promise(4)
def a_capped_budget_holds(command, record):
    tries, budget = spending(command, record), command.user.budget
    if budget and any(attempt.bill for attempt in command.tries) and all(attempt.cap for attempt in tries):
        spent = sum(attempt.bill for attempt in tries)
        if spent > budget + 1e-9:
            yield f"${spent:.2f} was billed, on a budget of ${budget:.2f}."


@promise(4)
def a_price_is_not_guessed(command, record):
    for run in _scored(command):
        cost, billed = run.row["run_cost"], sum(attempt.bill for attempt in run.tries if attempt.stated)
        if command.user.study.price != "given":
            if cost:
                yield f"No price is known, and run_cost is {cost:.4f}."
        elif cost is None and not all(reply.stated for reply in run.replies()):
            pass  # A reply that came with no usage leaves the cost unknown.
        elif billed and not isclose(cost or 0, billed, abs_tol=1e-4):
            yield f"run_cost is {cost}, and the usage that the server stated comes to {billed:.4f}."


@promise(4)
def a_hopeless_check_stops_early(command, record):
    study, model, budget = command.user.study, record.scenario.model, command.user.budget
    even = not (model.spread or model.rambles or model.malformed or record.scenario.server.fault)
    bills = [attempt.bill for attempt in command.tries if attempt.stated and not attempt.round]
    if command.step.command != "check" or not (even and bills and budget) or command.event or study.extra:
        return
    needed = study.items * len(command.jobs) * sum(bills) / len(bills)
    if study.budget >= 30 and needed > 1.5 * budget and study.price == "given":
        sums = [float(one) for one in re.findall(r"\$(\d+(?:\.\d+)?)", command.said)]
        if sum(bills) > 0.8 * budget:
            yield f"A check that needs ${needed:.2f} spent ${sum(bills):.2f} of its ${budget:.2f}."
        elif len(command.jobs) == 1 and not any(0.9 * needed <= one <= 1.5 * needed for one in sums):
            yield f"A check that needs ${needed:.2f} named {sums}."


# 5. What is recorded is what was sent.


@promise(5)
def every_setting_is_sent(command, record):
    study, jobs = command.user.study, {job.who for job in command.jobs}
    for attempt in command.tries:
        reasoning = attempt.body.get("reasoning", {})
        effort = reasoning.get("effort") if study.api == "responses" else attempt.body.get("reasoning_effort")
        if attempt.who not in jobs or attempt.cap != study.cap:
            yield f"A request went to {attempt.who} with a cap of {attempt.cap}, which nobody asked for."
        if study.extra == "effort" and (effort, reasoning.get("summary")) != ("high", "auto"):
            yield f"The effort was sent as {effort!r}, and the summary as {reasoning.get('summary')!r}."


@promise(5)
def a_clash_is_refused(command, record):
    if command.user.study.extra == "clash" and (command.tries or command.code != 2):
        yield f"An option and --body clash. {len(command.tries)} were sent, and the exit code is {command.code}."


@promise(5)
def a_tool_call_stops_the_run(command, record):
    called = [one for one in record.provider.tries if one.end == "tool" and one.received == command.number]
    voided = command.code == 3 and any(run.void() for run in command.runs.values())
    if called and command.code != 2 and not (command.event or voided):
        yield f"The model called a function, and the exit code is {command.code}."


@promise(5)
def each_sample_has_its_seed(command, record):
    for run in command.runs.values():
        seeds = defaultdict(set)
        for attempt in run.tries:
            seeds[attempt.prompt].add(attempt.body.get("seed"))
        if (
            command.user.study.extra == "samples"
            and run.finished
            and {len(one) for one in seeds.values()} != {2}
        ):
            yield "The two samples of an item did not have two seeds."


# 6. Every wait ends, and nothing stops on a guess.


@promise(6)
def every_command_ends(command, record):
    if command.code == "stuck":
        yield "The command did not end."
    elif "Traceback" in command.said:
        yield f"The command crashed: {command.said[-300:]}"


@promise(6)
def an_outage_ends_the_command(command, record):
    if command.event in ("outage", "unreachable"):
        # What the model had begun before a 503 outage may still be answered, and is worth waiting for.
        seconds = command.ended - max([command.event_at, *(one.worked_until for one in command.tries)])
        if seconds > 120:
            yield f"The command went on for {seconds:.0f} s of an outage."
        if command.code == 2 and not _is_misconfigured(command):
            yield "An outage was blamed on the settings."


@promise(6)
def a_lasting_refusal_is_believed(command, record):
    refused = any(
        one.command == command.number and one.kind == command.event for one in record.provider.refusals
    )
    if command.event not in (*OUT_OF_CREDIT, "too large") or not refused:
        return
    tries = Counter((one.who, one.question) for one in command.tries if one.fault == command.event)
    if max(tries.values(), default=0) > 1:
        yield f"A request was repeated after the server said {REFUSALS[command.event][1]!r}."
    if command.event in OUT_OF_CREDIT and command.code not in (1, 3) and not _is_misconfigured(command):
        yield f"The credit ran out, and the exit code is {command.code}."


@promise(6)
def the_server_is_quoted(command, record):
    kinds = {one.kind for one in record.provider.refusals if one.command == command.number}
    lasting = kinds & {*OUT_OF_CREDIT, "outage", "too large", "retired", MISTYPED}
    stopped_otherwise = command.event in ("kill", "interrupt", "unreachable") or _may_stop(command, record)
    cut_short = command.code != 0 and len(command.finished) < len(command.jobs)
    if lasting and cut_short and not stopped_otherwise:
        quotes = [REFUSALS[kind][1] for kind in sorted(lasting)]
        if not any(quote in command.said for quote in quotes):
            yield f"The server said {quotes[0]!r}, and the user was not told."


@promise(6)
def nothing_stops_on_a_guess(command, record):
    if command.event or _may_stop(command, record):
        return
    jobs = [job for job in command.jobs if job.model != MISTYPED]
    if not all(job.who in command.runs and command.runs[job.who].finished for job in jobs):
        yield f"Nothing lasting was wrong, and a run was left unfinished: {command.said[-300:]}"
    elif command.code != 0 and command.step.command != "check" and jobs == command.jobs:
        yield f"Every run is finished, and the exit code is {command.code}: {command.said[-300:]}"


@promise(6)
def one_bad_item_stops_no_other(command, record):
    if command.event != "bad item" or command.step.command == "horizon" or _may_stop(command, record):
        return
    runs = [command.runs.get(job.who) for job in command.jobs if job.model != MISTYPED]
    if not all(runs) or sum(run.row["missing"] for run in runs) > 1:
        yield f"One item kept failing, and others were left unasked: {command.said[-300:]}"


@promise(6)
def success_means_finished(command, record):
    if command.code == 0 and not all(run.finished for run in command.runs.values()):
        yield "The exit code is 0, and a run is not finished."


# 7. A reply is paid for once, and a secret goes to one place.


@promise(7)
def a_reply_is_paid_for_once(command, record):
    for earlier in _asked_again(command, record):
        if earlier.received is None:
            yield "An item was asked again while a batch held its reply."
        elif earlier.end == "stop":
            when = "this" if earlier.command == command.number else "an earlier"
            yield f"An item was paid for again after {when} command had its whole reply."
    for attempt in command.tries:
        if attempt.received is not None and attempt.end == "stop" and attempt.who not in command.runs:
            yield "A reply was paid for, and is in no run."


@promise(7)
def a_secret_goes_to_one_place(command, record):
    if not command.user.study.secret:
        return
    meant = {one.user.url for one in record.commands}
    if any(SECRET in request and url not in meant for url, request in record.provider.heard):
        yield "The secret went to another server than the one that it was written beside."
    stored = [path for path in Path().rglob("*") if path.is_file() and path.name != "study.toml"]
    if SECRET in command.said or any(SECRET in path.read_text() for path in stored):
        yield "The secret was printed or stored."


def _scored(command):
    if command.user.study.extra == "tools":
        return []
    return [run for run in command.runs.values() if not run.void()]


def _asked_again(command, record):
    """The earlier replies whose questions this command should not have asked, and did."""
    standing = {}
    for job in command.jobs:
        for run in _to_continue(job, command, record):
            for one in run.tries:
                if one.command < command.number and one.end and (one.received is not None or one.batched):
                    standing.setdefault((one.who, one.question), one)
    for attempt in command.tries:
        key = attempt.who, attempt.question
        if key in standing and standing[key].end != "tool":
            yield standing[key]
        elif attempt.end and (attempt.received is not None or attempt.batched):
            standing[key] = attempt


def _to_continue(job, command, record):
    """The runs whose replies the command has to make use of."""
    number = command.number
    earlier = [run for run in record.runs_of(job, command.home) if run.made_by < number]
    runs = [run for run in earlier[-1:] if not run.void(before=number)]
    if job.command == "check":
        return [run for run in runs if any(one.end for one in run.open_batch(before=number))]
    # With no file and no --out, asking for what is all finished is asking for it again.
    finished = {job: job in one.finished for one in record.commands[:-1] for job in one.jobs}
    return [] if not command.is_study and all(map(finished.get, command.jobs)) else runs


def _is_misconfigured(command):
    return command.user.study.extra == "tools" or any(job.model == MISTYPED for job in command.jobs)


def _may_be_short_of_money(command, record):
    """False if the budget would pay for every try so far, and for the next, at twice the dearest."""
    study, tries = command.user.study, spending(command, record)
    if command.step.command == "horizon" or not tries:  # Nothing here says what the next would cost.
        return study.budget < _AMPLE_BUDGET
    others = tries - {one for run in command.runs.values() for one in run.tries}
    if any(one.batched and one.received is None and not one.cap for one in others):
        return True  # Another run has a batch open, which could cost anything.
    at_cap = [len(json.dumps(one.body)) * PRICE[0] + one.cap * PRICE[1] for one in tries if one.cap]
    dearest = max([*(one.bill for one in tries), *(one / 1e6 for one in at_cap)])
    # A check looks ahead to its verdict.
    ahead = study.items * len(command.jobs) if command.step.command == "check" else 1
    return 2 * dearest * (len(tries) + ahead) > command.user.budget


def _looks_like_an_outage(command):
    """By chance several items met nothing but failures for about 90 s. No client can tell that from an outage."""
    endings = sorted(command.tries, key=lambda one: max(one.at, one.worked_until))
    for failed, group in groupby(endings, lambda one: one.received is None):
        tries = list(group)
        times = [max(one.at, one.worked_until) for one in tries]
        if failed and times[-1] - times[0] >= 80 and len({one.question for one in tries}) > 1:
            return True
    return False


def _may_stop(command, record):
    """Whether the set-up gives a certain reason to stop short."""
    study = command.user.study
    if study.extra in ("clash", "tools") or any(run.void() for run in command.runs.values()):
        return True
    if study.budget and (study.price != "given" or _may_be_short_of_money(command, record)):
        return True
    if command.code == 3 and _looks_like_an_outage(command):
        return True
    if command.code != 2:
        return False
    if command.step.command == "check":
        if command.named_baseline:  # A run with no right answer, say, cannot be one.
            return not command.tries
        held = record.held(command.home)
        return any(job not in command.jobs for job in held) and any(job not in held for job in command.jobs)
    # A folder that holds other work may be refused, as long as nothing is paid for.
    others = [
        run for run in record.runs.values() if run.home == command.home and run.made_by < command.number
    ]
    changed = any(run.job not in command.jobs or run.folder == Path(command.home) for run in others)
    return study.out and changed and not command.tries
