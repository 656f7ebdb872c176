"""From a model's name to the subject that answers for it."""

from pathlib import Path

from ..errors import UsageError
from .builtin import builtin, euler_net
from .endpoint_options import EndpointOptions
from .protocol import Subject
from .sampling import Sampling


def is_remote(model: str) -> bool:
    return not model.startswith(("builtin/", "euler/"))


def choose_subject(model: str, sampling: Sampling, access: EndpointOptions) -> Subject:
    if not model.strip():
        raise UsageError("--model is empty.")
    if is_remote(model):
        from .endpoint.subject import EndpointSubject

        return EndpointSubject(model, sampling, access)
    if model.startswith("euler/"):
        return euler_net(Path(model.removeprefix("euler/")))
    return builtin(model)
