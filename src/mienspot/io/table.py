"""Tables as people save them: delimited UTF-8 text or a workbook, with the header somewhere near the top.

Rows are numbered as a spreadsheet shows them. Text that a spreadsheet would run as a formula is written
behind an apostrophe, which reading removes.
"""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from mienspot.core.errors import MienspotError
from mienspot.core.storage import write_atomically
from mienspot.io.rows import DECIMAL_OR_THOUSANDS, FORMULA, Header, Row

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES)
MAX_TABLE_BYTES = 1 << 30

Cell = str | float | bool | None

_DELIMITERS = ",;\t|"
_HEADER_SEARCH_ROWS = 50
_SAMPLE_CHARACTERS = 1 << 14
_MEASURE_ENDINGS = ("_s", "fps", "score", "timestamp", "x_0", "y_0")  # `1,2` in other columns may be a list


@contextmanager
def translate_read_errors(path: Path) -> Iterator[None]:
    """Check the size of `path`, and raise `MienspotError` for any failure to read it in the block."""
    try:
        size = path.stat().st_size
        if size > MAX_TABLE_BYTES:
            raise MienspotError(f"{path}: {size / (1 << 30):.1f} GB is above the limit of 1 GB. Split it.")
        if size == 0 and path.is_file():
            raise MienspotError(f"{path}: the file is empty. Save or export it again.")
        yield
    except OSError as error:
        raise MienspotError(f"{path}: cannot be read ({error.strerror or error}). Check the path.") from error
    except UnicodeError as error:
        raise MienspotError(
            f"{path}: not UTF-8 text. Save it again as UTF-8 ('CSV UTF-8' in Excel)."
        ) from error
    except MemoryError as error:
        raise MienspotError(f"{path}: too large for the available memory. Split it.") from error
    except csv.Error as error:
        raise MienspotError(f"{path}: not a table ({error}). Look for a quote left open.") from error


def read_sheets(path: Path) -> list[list[list[str]]]:
    """Return every sheet of the workbook `path` as rows of text, from the first row and column."""
    from python_calamine import CalamineError, CalamineWorkbook

    with translate_read_errors(path), path.open("rb") as file:
        try:
            book = CalamineWorkbook.from_filelike(file)
            sheets = [
                book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                for name in book.sheet_names
            ]
        except CalamineError as error:
            raise MienspotError(f"{path}: not a workbook, or damaged ({error}). Save it again.") from error
    return [[[_format_workbook_cell(cell) for cell in row] for row in sheet] for sheet in sheets]


def _format_workbook_cell(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


@contextmanager
def open_table(path: Path, keys: Collection[str]) -> Iterator[tuple[Header, TextIO]]:
    """Yield the header, which is the first row that names one of `keys`, and the lines below it."""
    with translate_read_errors(path):
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            sources: Iterable[TextIO] = map(_convert_sheet_to_csv, read_sheets(path))
        else:
            sources = [path.open(encoding="utf-8-sig", newline="")]
        for source in sources:
            with source:
                if header := _find_header(path, source, keys):
                    yield header, source
                    return
        raise MienspotError(
            f"{path}: no row near the top names a column {' or '.join(map(repr, keys))}. Add the header."
        )


def _convert_sheet_to_csv(sheet: list[list[str]]) -> TextIO:
    text = io.StringIO(newline="")
    csv.writer(text).writerows(sheet)
    text.seek(0)
    return text


def _find_header(path: Path, source: TextIO, keys: Collection[str]) -> Header | None:
    single_key = None  # a row of one key is a title where a fuller header follows
    for index, line in enumerate(islice(iter(source.readline, ""), _HEADER_SEARCH_ROWS), 1):
        delimiter = max(_DELIMITERS, key=line.count)
        cells = next(csv.reader([line], delimiter=delimiter), [])
        names = tuple(map(normalize_column_name, cells))
        if any(key in names for key in keys):
            header = Header.from_names(path, names, index, delimiter)
            # OpenFace's x_0 and X_0 are different columns, so a name in lower case comes first.
            header.columns.update(
                {name: i for i, name in enumerate(names) if name and cells[i].strip() == name}
            )
            if len(header.columns) > 1:
                return replace(header, decimal_mark=_detect_decimal_mark(header, source))
            single_key = single_key or (header, source.tell())
    if single_key is None:
        return None
    source.seek(single_key[1])
    return single_key[0]


def _detect_decimal_mark(header: Header, source: TextIO) -> str:
    """Return the decimal mark of the first rows' numbers, which decides what `1,234` and `1.234` are."""
    start = source.tell()
    sample = source.read(_SAMPLE_CHARACTERS) + source.readline()
    source.seek(start)
    rows = csv.reader(sample.splitlines(), delimiter=header.delimiter)
    indices = [index for name, index in header.columns.items() if name.endswith(_MEASURE_ENDINGS)]
    cells = (row[index].strip() for row in rows for index in indices if index < len(row))
    numbers = (cell for cell in cells if re.fullmatch(r"-?\d+[.,]\d+", cell))
    has_commas = False
    for number in numbers:
        is_clear = not DECIMAL_OR_THOUSANDS.fullmatch(number)
        if is_clear and "." in number:
            return "."
        has_commas |= "," in number and (is_clear or header.delimiter == ";")
    return "," if has_commas else "."


def normalize_column_name(text: str) -> str:
    """Return `text` in lower case with underscores, so that `Onset (s)` becomes `onset_s`."""
    return "_".join(re.findall(r"[^\W_]+", text.casefold()))


def iter_rows(header: Header, lines: Iterable[str], preceding_row: int | None = None) -> Iterator[Row]:
    """Yield the non-empty rows. `preceding_row` numbers the row before `lines`, if it is not the header."""
    width = max(header.columns.values()) + 1
    key = next(iter(header.columns))
    for row in _iter_records(header, lines, preceding_row or header.row):
        cells = row.cells
        if not "".join(cells).strip() or cells[0].startswith("```"):  # a table pasted from Markdown
            continue
        if len(cells) > len(header.names) and (extra := "".join(cells[width:]).strip()):
            raise row.make_error(
                f"{extra!r} lies past the last column. Put quotes round cells that hold {header.delimiter!r}."
            )
        # Files joined end to end repeat their header.
        if (
            width > 1
            and row.get_text(key).casefold() == key
            and tuple(map(normalize_column_name, cells)) == header.names
        ):
            continue
        yield row


def _iter_records(header: Header, lines: Iterable[str], preceding_row: int) -> Iterator[Row]:
    index = preceding_row
    try:
        for cells in csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True):
            index += 1
            yield Row(header, index, cells)
    except csv.Error as error:
        raise Row(header, index + 1, ()).make_error(f"{error}. Look for a stray quote.") from error


def write_table(path: Path, names: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Write the header `names` and the `rows` atomically. None is an empty cell."""
    write_lines(path, (format_table_line(path, cells) for cells in chain([names], rows)))


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Write `lines` atomically as UTF-8. Undecodable bytes of a file name become backslash escapes."""
    with (
        write_atomically(path) as temporary,
        temporary.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        file.writelines(lines)


def format_table_line(path: Path, cells: Iterable[Cell]) -> str:
    """Return one row, quoted and with formula guards, delimited as the suffix of `path` implies."""
    text = io.StringIO(newline="")
    delimiter = "\t" if path.name.lower().endswith(".tsv") else ","
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerow(map(_format_cell, cells))
    return text.getvalue()


def _format_cell(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return f"'{cell}" if FORMULA.match(cell) else cell
    if isinstance(cell, bool):
        return "true" if cell else "false"
    return cell
