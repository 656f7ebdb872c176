import json
from typing import Annotated

import typer

from ..intake.bulk import no_collection
from ..study.design import Study
from ..study.settings import ITEM_SETTINGS
from .output import emit
from .parameters import with_study


@with_study(*ITEM_SETTINGS)
def items(
    study: Study,
    answers: Annotated[
        bool, typer.Option("--answers", help="Add a correct reply, and whether the item is hard.")
    ] = False,
) -> None:
    """Print the prompts as JSON lines, for any other runner or for training."""
    with no_collection():
        emit(json.dumps(item.export(answers=answers)) + "\n" for item in study.items())
