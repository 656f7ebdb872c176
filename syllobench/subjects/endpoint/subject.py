"""Puts the parts together for one model on one server."""

from collections.abc import Sequence

from ...errors import UsageError
from ..blame import RequestFault
from ..endpoint_options import EndpointOptions
from ..protocol import Question, RunControl
from ..redaction import PLACEHOLDER, secrets_in
from ..sampling import Sampling
from .batch import Batches
from .caller import Caller
from .connection import Connection
from .keys import credentials_for
from .ledger import has_open_batch
from .live import Live
from .pacing import Pacer
from .prices import Prices
from .retries import Retries
from .transport import proxy_for
from .wire import Wire


class EndpointSubject:
    def __init__(self, model: str, sampling: Sampling, access: EndpointOptions) -> None:
        """Refuses here whatever would fail later, before a folder is made or anything is paid for."""
        credentials_for(access)
        proxy_for(access.url())
        if any(map(PLACEHOLDER.search, sampling.body)):
            raise UsageError(
                "--body holds [hidden], which stands for a value that is not stored. Give the value."
            )
        self._access = access
        self._prices = Prices(model, sampling, access)
        wire = Wire(model, sampling, self._prices, stream=access.stream)
        self._caller = Caller(wire, self._prices, Pacer(access.concurrency))
        self._batch_wire = Wire(model, sampling, self._prices, stream=False)
        if access.budget is not None and not self._prices.known():
            raise UsageError(
                f"--budget needs a price, and none is listed for {model!r}. Give one with --price."
            )

    async def answer(self, questions: Sequence[Question], run: RunControl) -> None:
        access, wire = self._access, self._batch_wire
        connection = Connection(access, secrets_in(wire.sampling.extra_fields()))
        retries = Retries(access.retries, connection, run)
        async with connection.client:
            try:
                # A batch that is already paid for is collected, with or without --batch.
                if access.batch or has_open_batch(run.folder):
                    await Batches(wire, self._prices, access.batch_tokens, retries, run).answer(questions)
                else:
                    await Live(self._caller, retries, run).answer(questions)
            except RequestFault as fault:
                run.stop(await connection.explain(fault, wire.model))
            finally:
                run.flight.queued = 0  # Or other runs would wait for ever for its money.
