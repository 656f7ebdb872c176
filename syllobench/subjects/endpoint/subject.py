"""Puts the parts together for one model on one server."""

import time
from collections.abc import Sequence

from ...errors import UsageError
from ..blame import RequestFault
from ..endpoint_options import EndpointOptions
from ..protocol import Question, RunControl
from ..redaction import PLACEHOLDER, secrets_in
from ..sampling import Sampling
from .batch import Batches
from .client import Client
from .keys import credentials_for, proxy_for
from .ledger import has_open_batch
from .limiter import Limiter
from .live import Live
from .retries import Retries
from .wire import Wire


class EndpointSubject:
    """It outlives a connection, so what it learns of the server serves every pass of a run."""

    def __init__(self, model: str, sampling: Sampling, access: EndpointOptions) -> None:
        """Refuses here whatever would fail later, before a folder is made or anything is paid for."""
        credentials_for(access)
        proxy_for(access.url())
        if any(map(PLACEHOLDER.search, sampling.body)):
            raise UsageError(
                "--body holds [hidden], which stands for a value that is not stored. Give the value."
            )
        self._access = access
        self._secrets = list(secrets_in(sampling.extra_fields()))
        self._limiter = Limiter(access.concurrency, time.monotonic)
        self._live = Wire(model, sampling, access, batch=False)
        self._batch = Wire(model, sampling, access, batch=True)
        self._retries: Retries | None = None
        if access.budget is not None and not (self._batch if access.batch else self._live).prices.known():
            raise UsageError(
                f"--budget needs a price, and none is listed for {model!r} as it is asked. Give one with --price."
            )

    async def answer(self, questions: Sequence[Question], run: RunControl) -> None:
        access, client = self._access, Client(self._access, self._secrets)
        retries = self._retries = self._retries or Retries(access.retries, run)
        async with client.sdk:
            try:
                # A batch that is already paid for is collected, with or without --batch.
                if access.batch or has_open_batch(run.folder):
                    await Batches(self._batch, access.batch_tokens, client, retries, run).answer(questions)
                else:
                    await Live(self._live, self._limiter, client, retries, run).answer(questions)
            except RequestFault as fault:
                run.stop(await client.explain(fault, self._live.model))
