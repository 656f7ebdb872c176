import json

from ..items.spec import ItemSpec
from ..study.settings import Settings
from .options import with_settings
from .output import emit


@with_settings(ItemSpec)
def items(settings: Settings) -> None:
    """Print the prompts as JSON lines, for any other runner."""
    from ..items.generate import generate

    emit(json.dumps(item.export()) + "\n" for item in generate(settings.get(ItemSpec)))
