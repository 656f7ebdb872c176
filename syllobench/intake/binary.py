"""The cells of Parquet files and Excel workbooks."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

from ..errors import UsageError
from .text import require_size

PARQUET = (".parquet", ".pq")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def parquet_records(path: Path, max_megabytes: int) -> Iterator[tuple[str, object]]:
    """A few rows at a time, since only unpacking them shows their size."""
    with _reading(path, "pyarrow"):
        from pyarrow.parquet import ParquetFile

        size = 0
        records = (record for batch in ParquetFile(path).iter_batches(64) for record in batch.to_pylist())
        for number, record in enumerate(records, 1):
            size += sum(len(str(cell)) for cell in record.values())
            require_size(path, size, max_megabytes)
            yield f"row {number}", record


def sheets_of(path: Path, max_megabytes: int) -> dict[str, list[list[Any]]]:
    with _reading(path, "python-calamine"):
        import pandas

        if is_zipfile(path):
            with ZipFile(path) as archive:
                require_size(path, sum(part.file_size for part in archive.infolist()), max_megabytes)
        frames = pandas.read_excel(path, None, header=None, dtype=str, na_filter=False, engine="calamine")
    sheets = {str(name): frame.to_numpy().tolist() for name, frame in frames.items()}
    # A workbook stores a text once, however many cells hold it.
    require_size(
        path, sum(len(cell) for rows in sheets.values() for row in rows for cell in row), max_megabytes
    )
    return sheets


@contextmanager
def _reading(path: Path, engine: str) -> Iterator[None]:
    if not find_spec(engine.replace("-", "_")):
        raise UsageError(f"Reading {path} needs {engine}, of the extra `tables`: pip install {engine}")
    try:
        yield
    except UsageError:
        raise
    except Exception as error:  # Each engine has errors of its own for a damaged file.
        raise UsageError(f"Cannot read {path}: {error}") from None
