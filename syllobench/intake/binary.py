"""The cells of Parquet files and Excel workbooks."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile, is_zipfile

from ..english.terms import quoted
from ..errors import UsageError
from .text import require_size

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_PARQUET_BEGINS = b"PAR1\x15"


def is_parquet(path: Path) -> bool:
    """By its name or its first bytes, since the name may end in its compression, as .parquet.gzip does."""
    with suppress(OSError):
        if path.is_file():  # A pipe can be read only once.
            with path.open("rb") as file:
                if file.read(len(_PARQUET_BEGINS)) == _PARQUET_BEGINS:
                    return True
    return path.suffix.lower() in (".parquet", ".pq")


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
                _require_values(path, archive)
        frames = pandas.read_excel(path, None, header=None, dtype=str, na_filter=False, engine="calamine")
    sheets = {str(name): frame.to_numpy().tolist() for name, frame in frames.items()}
    # A workbook stores a text once, however many cells hold it.
    require_size(
        path, sum(len(cell) for rows in sheets.values() for row in rows for cell in row), max_megabytes
    )
    return sheets


def _require_values(path: Path, archive: ZipFile) -> None:
    """A formula that was never calculated, or that failed, would be read as an empty cell or as 0."""
    names = archive.namelist()
    # A library that writes formulas cannot calculate them, and asks Excel to when it opens the file.
    stale = "xl/workbook.xml" in names and b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
    for name in names:
        if not (name.startswith("xl/worksheets/") and name.endswith(".xml")):
            continue
        for _, cell in iterparse(archive.open(name)):
            if not cell.tag.endswith("}c"):
                continue
            formula, value, kind = cell.findtext("{*}f"), cell.findtext("{*}v"), cell.get("t")
            where = f"{path}, cell {quoted(cell.get('r', ''))}"
            if kind == "e":
                raise UsageError(f"{where}, holds the error {quoted(value or '')}. Correct it or clear it.")
            if formula is not None and (stale or value is None or (not value and kind != "str")):
                raise UsageError(
                    f"{where}, holds the formula {quoted(f'={formula}')} but not its result. "
                    "Open the workbook in Excel and save it, or write the value in place of the formula."
                )
            cell.clear()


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
