"""Puts the parts together for one model on one server."""

from collections.abc import Sequence

from ...errors import UsageError
from ..endpoint_options import EndpointOptions
from ..protocol import Question, RunControl
from ..sampling import Sampling
from .batch import Batches
from .connection import Connection, api_key
from .faults import RequestFault
from .ledger import has_open_batch
from .live import Live
from .pacing import Pacer
from .prices import Prices
from .wire import wire_for


class EndpointSubject:
    def __init__(self, model: str, sampling: Sampling, access: EndpointOptions) -> None:
        api_key(access)
        self._access = access
        self._prices = Prices(model, access)
        self._wire = wire_for(model, sampling, self._prices)
        self._pacer = Pacer(access.concurrency)
        if access.budget is not None and not self._prices.known():
            raise UsageError(
                f"--budget needs a price, and none is listed for {model!r}. Give one with --price."
            )

    async def answer(self, questions: Sequence[Question], run: RunControl) -> None:
        connection = Connection(self._access, run)
        async with connection.client:
            try:
                # A batch that is already paid for is collected, with or without --batch.
                if self._access.batch or has_open_batch(run.folder):
                    batches = Batches(connection, self._wire, self._prices, self._access.batch_tokens, run)
                    await batches.answer(questions)
                else:
                    await Live(connection, self._wire, self._prices, self._pacer, run).answer(questions)
            except RequestFault as fault:
                run.stop(await connection.explain(fault, self._wire.model))
