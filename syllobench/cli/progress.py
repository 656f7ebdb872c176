"""The progress display: a bar for each run at work, and a line for the whole study."""

from collections.abc import Sequence

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.text import Text

from ..reporting.text.escaping import one_line
from ..reporting.text.money import cost, dollars
from ..study.session import Session


def display(working: Sequence[Session], ended: Sequence[Session], runs: int) -> Live:
    """Draws from another thread, whatever the two lists hold by then."""
    bars: dict[Session, _Bar] = {}

    def draw() -> Group:
        rows: list[RenderableType] = []
        for session in list(working):
            bars[session] = bars.get(session) or _Bar(session)
            if runs > 1:
                rows.append(Text(one_line(session.card.manifest.title), style="bold"))
            rows += bars[session].rows()
        if runs > 1:
            spent = sum(session.spending.spent for session in (*working, *ended))
            so_far = f", {dollars(spent)} so far" if spent else ""
            rows.append(Text(f"{len(ended)} of {runs} runs ended{so_far}"))
        return Group(*rows)

    return Live(console=Console(stderr=True), get_renderable=draw, transient=True, redirect_stdout=False)


class _Bar:
    def __init__(self, session: Session) -> None:
        self._session, self._before = session, session.spending.replies
        self._bar = Progress(
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn("{task.fields[rate]:.1f}/s"),
            TimeRemainingColumn(),
            TextColumn("left"),
            speed_estimate_period=600,
        )
        card = session.card
        self._task = self._bar.add_task("", total=card.manifest.items, completed=card.answered, rate=0)

    def rows(self) -> list[RenderableType]:
        session, card, bar = self._session, self._session.card, self._bar
        rate = (card.spending.replies - self._before) / max(bar.tasks[0].elapsed or 0, 0.1)
        bar.update(
            self._task,
            total=card.manifest.grows_to or card.manifest.items,
            completed=card.answered,
            rate=rate,
        )
        parts = [f"{name} {share:.1%}" for name, share in card.accuracies.items()]
        if tokens := card.spending.input_tokens + card.spending.output_tokens:
            parts += [f"{tokens:,} tokens", cost(card.spending)]
        if due := len(card.agenda.awaiting_feedback):
            parts.append(f"{due} to ask again")
        if session.retries:
            parts.append(f"{session.retries} retries")
        return [bar.get_renderable(), Text("  ".join(parts) or "waiting for the first reply")]
