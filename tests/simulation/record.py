"""What happened in a scenario: what the user typed, what the product said, and what the provider saw."""

from dataclasses import dataclass, field
from pathlib import Path

from .model import Try
from .provider import Provider
from .scenario import SMALLEST_SORITES, Scenario, Step
from .user import Job, User


@dataclass(eq=False)
class Run:
    job: Job
    home: str
    made_by: int
    folder: Path | None = None
    row: dict | None = None
    """The product's latest report of it."""
    tries: list[Try] = field(default_factory=list)

    def replies(self, before=float("inf")):
        """The first whole reply to each question, as they arrived. These are what a score must rest on."""
        whole = [one for one in self.tries if one.received is not None and one.received < before]
        first = {}
        for attempt in sorted(whole, key=lambda one: one.arrival):
            first.setdefault(attempt.question, attempt)
        return list(first.values())

    def answers(self):
        return [reply for reply in self.replies() if not reply.round]

    def void(self, before=float("inf")):
        """Whether a limit that the user did not set met 4 of its first 32 replies."""
        cut = [reply for reply in self.replies(before)[:32] if reply.end == "limit"]
        # A horizon grows its items until something gives, so only the smallest count.
        if self.job.command == "horizon":
            cut = [reply for reply in cut if reply.terms == SMALLEST_SORITES]
        return len(cut) >= 4

    def open_batch(self, before):
        """The lines that were paid for and not collected when that command began."""
        return [
            one
            for one in self.tries
            if one.batched and one.command < before and (one.received is None or one.received >= before)
        ]

    @property
    def explained(self):
        return sum(reply.outcome == "right_explained" for reply in self.answers())

    @property
    def finished(self):
        return self.row["complete"] and not self.row.get("feedback_missing")


@dataclass(eq=False)
class Command:
    number: int
    step: Step
    user: User
    jobs: list[Job]
    home: str
    arguments: list[str]
    named_baseline: str | None
    began: float
    ended: float = 0
    code: int | str = 0
    """The exit code, or "killed" or "stuck"."""
    said: str = ""
    event: str | None = None
    """The step's, if the command lasted until it."""
    event_at: float = 0
    judged: list[tuple[dict, Run]] = field(default_factory=list)
    """Each verdict that a check reached, with its run."""
    runs: dict[tuple, Run] = field(default_factory=dict)
    tries: list[Try] = field(default_factory=list)
    finished: list[Job] = field(default_factory=list)

    @property
    def is_study(self):
        """Its work outlasts the command: a file or a folder names it."""
        return self.step.command != "check" and bool({"--config", "--out"} & set(self.arguments))


@dataclass
class Record:
    scenario: Scenario
    provider: Provider
    commands: list[Command] = field(default_factory=list)
    runs: dict[tuple, Run] = field(default_factory=dict)
    baselines: dict[tuple[str, Job], tuple[Job, Run]] = field(default_factory=dict)
    """For each folder and job, whatever its cap: the job as it was then, and the run."""
    breaches: list = field(default_factory=list)
    overspent: list[bool] = field(default_factory=list)
    """For each command that met a budget with no cap. The promise allows that to be true now and then."""

    @property
    def broken_rules(self):
        """With "overspent" as one, so that such a scenario can be shrunk too."""
        rules = [breach.rule for breach in self.breaches]
        return [*rules, "overspent"] if any(self.overspent) else rules

    def runs_of(self, job, home):
        return [run for run in self.runs.values() if run.job == job and run.home == home]

    def run_in(self, folder):
        """The latest that was seen there."""
        return next(run for run in reversed(self.runs.values()) if run.folder == Path(folder))

    def held(self, home):
        """The jobs that have a baseline in the folder."""
        return [job for (folder, _), (job, _) in self.baselines.items() if folder == home]

    def last_checked(self, job):
        folders = [run.folder for command in self.commands for _, run in command.judged if run.job == job]
        return str(folders[-1]) if folders and folders[-1].exists() else None

    def note_baselines(self, command):
        for verdict, run in command.judged:
            if command.named_baseline or verdict["status"] == "baseline":
                named = self.run_in(command.named_baseline) if command.named_baseline else run
                self.baselines[command.home, run.job._replace(cap=None)] = run.job, named
