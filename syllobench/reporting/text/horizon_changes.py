from ..records.changes import comparison_record

horizon_change_record = comparison_record
