import json
from typing import Annotated

import typer

from ..intake.bulk import no_collection
from ..items.spec import ItemSpec
from ..study.settings import Settings
from .output import emit
from .parameters import with_settings


@with_settings(ItemSpec)
def items(
    settings: Settings,
    answers: Annotated[
        bool, typer.Option("--answers", help="Add a correct reply, and whether the item is hard.")
    ] = False,
) -> None:
    """Print the prompts as JSON lines, for any other runner or for training."""
    from ..items.generate import generate

    with no_collection():
        emit(json.dumps(item.export(answers=answers)) + "\n" for item in generate(settings.get(ItemSpec)))
