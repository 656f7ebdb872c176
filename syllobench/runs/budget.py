"""One sum of money for any number of runs. Money is set aside for each request until its cost is known."""

import asyncio
import time
from itertools import takewhile
from math import inf
from pathlib import Path

from ..subjects.endpoint.ledger import Ledger
from ..subjects.protocol import Halt, Hold
from .in_flight import abandoned
from .spending import Spending
from .store import Run

# These margins are for runs with no cap. tests/endpoint/test_budget.py tries them on very uneven replies.
# One reply can cost this many times the mean. After n replies, the odds of one unlike them all are one in n.
_OUTLIER = 100
# Short replies come back first, so the live requests still out are far dearer than those that are in.
_STILL_OUT = 5


class Account:
    """One run's part in a budget."""

    def __init__(self, spending: Spending, folder: Path) -> None:
        self.spending = spending
        self.folder = folder
        self.working = False
        """This command is waiting for the run's open requests."""
        self.held = Hold(0)
        self._live: dict[str, tuple[float, int]] = {}
        """When each live request was sent, and how many replies had a price by then. The oldest is first."""
        self._holds: dict[str, Hold] = {}
        self.reopen()

    def reopen(self) -> None:
        """Keeps only the holds of the run's open batches."""
        self._holds, self.held = {}, Hold(0)
        for entry in Ledger(self.folder).entries:
            self.add(entry.tag, Hold(len(entry.keys), entry.weight, entry.at_most))

    def add(self, key: str, hold: Hold, *, live: bool = False) -> None:
        self._holds[key] = self._holds.get(key, Hold(0)).plus(hold)
        self.held = self.held.plus(hold)
        if live:
            self._live[key] = time.monotonic(), self.spending.priced

    def remove(self, key: str) -> None:
        self._live.pop(key, None)
        if hold := self._holds.pop(key, None):
            self.held = self.held.plus(hold, times=-1) if self._holds else Hold(0)

    def likely(self, hold: Hold) -> float:
        """Under a cap, the most that the requests can cost. Otherwise, what the replies so far suggest."""
        spending = self.spending
        if hold.at_most is not None:  # The server's own figures may be above the list's.
            return max(hold.at_most, hold.requests * spending.dearest)
        return spending.mean * max(hold.requests, hold.weight / (spending.mean_weight or inf))

    def enough(self, hold: Hold) -> float:
        """What to set aside."""
        spending = self.spending
        if hold.at_most is not None or not spending.spent:
            return self.likely(hold)
        margin, fair_sample = 1, spending.priced
        if self._live:  # The replies that have overtaken an open request are the short ones.
            margin, fair_sample = _STILL_OUT, max(1, next(iter(self._live.values()))[1])
        return self.likely(hold) * spending.weighted_mean / spending.mean * (margin + _OUTLIER / fair_sample)

    def set_aside(self) -> float:
        spending, held = self.spending, self.held
        if held.at_most is not None:
            return self.likely(held)
        if not spending.priced:
            return inf
        # Nothing shows the cost of a request that has outlasted every reply.
        overdue = time.monotonic() - 1.5 * spending.slowest
        outliers = len(list(takewhile(lambda sent: sent[0] < overdue, self._live.values())))
        return self.enough(held) + outliers * _OUTLIER * spending.mean


class Budget:
    def __init__(self, dollars: float | None) -> None:
        self._dollars = inf if dollars is None else dollars
        self.is_limited = dollars is not None
        self._accounts: dict[Path, Account] = {}
        self.changed = asyncio.Event()
        """Set whenever a request of any run ends, or a run stops."""

    @property
    def left(self) -> float:
        return self._dollars - sum(account.spending.reckoned for account in self._accounts.values())

    def join(self, spending: Spending, folder: Path) -> Account:
        account = self._accounts[folder.resolve()] = Account(spending, folder)
        return account

    def count(self, run: Run) -> None:
        """Counts what a run that this command does not work on has spent, and what it has open."""
        if self.is_limited:
            spending = Spending()
            for reply in (*run.replies(), *abandoned(run.folder)):
                spending.add(reply)
            self.join(spending, run.folder)

    def allows(self, account: Account, hold: Hold) -> bool | Halt:
        """Whether a run may send these requests now, or why it never may."""
        if not self.is_limited:
            return True
        if hold.at_most is None and account.spending.unpriced > max(1, account.spending.priced):
            return Halt(
                "--budget cannot be kept: the server does not say what its replies use or cost.", True
            )
        busy = [one for one in self._accounts.values() if one.held.requests]
        free = self.left - sum(one.set_aside() for one in busy)
        if any(one.working for one in busy):
            return free > 0 and account.enough(hold) <= free
        if free > 0 and account.likely(hold) <= free:
            return True
        said = f"Stopped at the budget, with ${self._dollars - self.left:.4f} spent or possibly billed."
        if hold.at_most:
            said += f" One more reply could cost ${account.likely(hold):.4f} at its cap."
        said += "".join(f" Money is set aside for the open batch of {one.folder}." for one in busy)
        return Halt(f"{said} {'Collect it first.' if busy else 'Raise --budget.'}")
