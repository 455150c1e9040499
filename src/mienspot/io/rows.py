"""A table's header and rows, and the parsing of cells as users type them."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mienspot.core.errors import MienspotError

FORMULA = re.compile(r"'*[=+\-@]")
# English spellings, then those that Excel and LibreOffice save in other languages.
_TRUE_WORDS = (
    "true yes y t 1 1.0 WAHR VRAI VERDADERO VERDADEIRO VERO CERT WAAR SANT SAND SANN TOSI PRAWDA PRAVDA IGAZ "
    "ADEVĂRAT DOĞRU ИСТИНА ІСТИНА ΑΛΗΘΕΣ"
)
_FALSE_WORDS = (
    "false no n f 0 0.0 FALSCH FAUX FALSO FALS ONWAAR FALSKT FALSK USANN EPÄTOSI FAŁSZ NEPRAVDA HAMIS "
    "YANLIŞ ЛОЖЬ ХИБНІСТЬ ΨΕΥΔΕΣ"
)
BOOLEAN_WORDS = dict.fromkeys(_TRUE_WORDS.casefold().split(), True)
BOOLEAN_WORDS |= dict.fromkeys(_FALSE_WORDS.casefold().split(), False)
_MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "–", "—"})
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([,.' ’\u00a0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
DECIMAL_OR_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}([.,])\d{3}")


@dataclass(frozen=True, slots=True)
class Header:
    """The column names of a table, and its dialect.

    Attributes:
        path: The table's file.
        names: The names in lower case, with underscores between words.
        columns: The index of each name.
        row: The header's row number, from 1.
        delimiter: The character between cells.
        decimal_mark: `.` or `,`.
    """

    path: Path
    names: tuple[str, ...]
    columns: dict[str, int]
    row: int = 0
    delimiter: str = ","
    decimal_mark: str = "."

    @classmethod
    def from_names(cls, path: Path, names: Sequence[str], row: int = 0, delimiter: str = ",") -> Header:
        """Return the header with these `names`. Of two equal names, the first is used."""
        columns = {name: index for index, name in reversed(list(enumerate(names))) if name}
        return cls(path, tuple(names), columns, row, delimiter)

    def refuse_repeats(self, names: Iterable[str]) -> None:
        """Raise `MienspotError` if two columns have one of `names`."""
        for name in names:
            if self.names.count(name) > 1:
                raise MienspotError(f"{self.path}, row {self.row}: two columns are named {name}. Keep one.")


@dataclass(slots=True)
class Row:
    """One row of a table.

    Attributes:
        header: The table's header.
        index: The row's number, as a spreadsheet shows it.
        cells: Its text.
        location: What errors call it, for cells that do not come from a table.
    """

    header: Header
    index: int
    cells: Sequence[str]
    location: str = ""

    def make_error(self, problem: str) -> MienspotError:
        """Return an error that names the file, this row and `problem`."""
        return MienspotError(f"{self.header.path}, {self.location or f'row {self.index}'}: {problem}")

    def get_text(self, column: str) -> str:
        """Return the cell of `column` without outer spaces or a formula guard. Empty if there is none."""
        index = self.header.columns.get(column)
        if index is None or index >= len(self.cells):
            return ""
        text = self.cells[index].strip()
        return text[1:] if text[:1] == "'" and FORMULA.match(text) else text

    def get_keyword(self, column: str) -> str:
        """Return the cell of `column` in lower case. Empty if it marks a missing value, as `NA` does."""
        word = self.get_text(column).casefold()
        return "" if word in _MISSING else word

    def parse_choice[Choice](
        self, column: str, choices: Mapping[str, Choice], expected: str
    ) -> Choice | None:
        """Return the value in `choices` of the cell of `column`, or None. Errors say to write `expected`."""
        if not (word := self.get_keyword(column)):
            return None
        if word not in choices:
            raise self.make_error(f"{column} is {self.get_text(column)!r}. Write {expected}.")
        return choices[word]

    def parse_boolean(self, column: str) -> bool | None:
        """Return the truth value in `column`, in any language of `BOOLEAN_WORDS`, or None if it is empty."""
        return self.parse_choice(column, BOOLEAN_WORDS, "true or false")

    def parse_number(self, column: str) -> float | None:
        """Return the finite number in `column`, or None. A name that ends in `_s` also allows `1:03.25`."""
        text = self.get_keyword(column)
        if not text:
            return None
        is_plain = self.header.decimal_mark == "." and text.replace(".", "", 1).isdecimal()
        value = float(text) if is_plain else self._parse_formatted_number(column, text)
        if not math.isfinite(value):
            raise self.make_error(
                f"{column} is {self.get_text(column)!r}. Write a plain number, such as 12.5."
            )
        return value

    def _parse_formatted_number(self, column: str, text: str) -> float:
        if column.endswith("_s"):
            text = text.removesuffix("s").rstrip()
            if clock := _CLOCK.fullmatch(text):
                return float(clock[1] or 0) * 3600 + float(clock[2]) * 60 + float(clock[3].replace(",", "."))
        if ambiguous := DECIMAL_OR_THOUSANDS.fullmatch(text):
            if ambiguous[1] != self.header.decimal_mark:
                whole, decimal = (
                    text.replace(ambiguous[1], ""),
                    text.replace(ambiguous[1], self.header.decimal_mark),
                )
                raise self.make_error(
                    f"{column} is {text!r}, which is ambiguous. Write {decimal} or {whole}."
                )
        elif grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped[1], "")
        try:
            return math.nan if "_" in text else float(text.replace(",", ".").replace("−", "-"))
        except ValueError:
            return math.nan
