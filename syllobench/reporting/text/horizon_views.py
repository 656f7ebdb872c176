"""The names that others still import."""

from ...horizon.views import bracket_fields, stated
from ...scoring.scorecard import Scorecard
from ..records import rows
from ..records.groups import Group
from ..records.rows import horizon_row

__all__ = ["bracket_fields", "horizon_fields", "horizon_row", "stated"]


def horizon_fields(card: Scorecard) -> rows.Row:
    return rows.horizon_fields(Group(card))
