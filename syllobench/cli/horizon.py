from ..reporting.records.rows import horizon_row
from ..study.design import Study
from ..study.settings import HORIZON_SETTINGS
from .parameters import DryRun, TableOrJson, with_study
from .run import ask


@with_study(*HORIZON_SETTINGS)
def horizon(study: Study, dry_run: DryRun = False, format: TableOrJson = "table") -> None:
    """Find the size of problem that a model explains half the time.

    Sizes are chosen from the answers so far. The same command again resumes an unfinished search.
    """
    ask(study, dry_run, format, lambda endings: [horizon_row(one.card, one.halt) for one in endings])
