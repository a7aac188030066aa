"""CSV files as course sites and spreadsheets save them."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from workbook.base.errors import UsageError
from workbook.base.text import encodable, one_line

LARGEST_TABLE_MB = 64
ROWS_BEFORE_HEADER = 10
SUMMARIES = ("total", "totals", "grand total", "sum", "average", "mean", "gesamt", "summe")
NOT_UTF8 = 'it is not UTF-8 text: save it as "CSV UTF-8"'

Row = list[str]


@dataclass
class Table:
    path: Path
    rows: list[Row]
    lines: list[int]  # Where each row starts in the file.
    header_index: int
    delimiter: str
    line_end: str
    has_bom: bool
    is_all_quoted: bool = False

    @property
    def header(self) -> Row:
        return [" ".join(cell.split()) for cell in self.rows[self.header_index]]

    def column(self, name: str) -> int | None:
        found = [i for i, cell in enumerate(self.header) if plain(cell) == plain(name)]
        if len(found) > 1:
            raise UsageError(f"{self.path} has {len(found)} columns named {name!r}")
        return found[0] if found else None

    def body(self) -> list[int]:
        """The indexes of the rows after the header that hold anything."""
        after = range(self.header_index + 1, len(self.rows))
        return [index for index in after if "".join(self.rows[index]).strip()]

    def cell(self, index: int, column: str | int | None) -> str:
        place = self.column(column) if isinstance(column, str) else column
        row = self.rows[index]
        return row[place].strip() if place is not None and place < len(row) else ""

    def texts(self, index: int, *columns: str | int) -> list[str]:
        """Fit to be shown, whatever the file's encoding."""
        return [encodable(self.cell(index, column)) for column in columns]

    def number(self, index: int, column: str | int, least: float, most: float) -> float | None:
        """None if the cell is empty, and a ValueError if it is anything else."""
        cell = self.cell(index, column)
        value = number(cell)
        if cell and (value is None or not round(least, 2) <= value <= round(most, 2)):
            name = column if isinstance(column, str) else self.header[column]
            raise ValueError(f"{name} must be a number from {least:g} to {most:g}, not {cell!r}")
        return value

    def is_a_summary(self, index: int) -> bool:
        """By its first word, as in a row of totals."""
        first = next(filter(None, map(plain, self.rows[index])), "")
        return re.split("[:(]", first)[0].strip() in SUMMARIES

    def put(self, index: int, place: int, text: str) -> None:
        row = self.rows[index]
        row += [""] * (place + 1 - len(row))
        row[place] = text

    @property
    def warning(self) -> str:
        """For a file of which release 1.0.0 passed the bytes through."""
        index = self._first_not_utf8(range(len(self.rows)))
        return "" if index is None else f"{self.error(index, NOT_UTF8)}, or names may not match"

    def require_utf8(self, only: int | None = None) -> None:
        index = self._first_not_utf8(range(len(self.rows)) if only is None else [only])
        if index is not None:
            raise self.error(index, NOT_UTF8)

    def _first_not_utf8(self, indexes: Iterable[int]) -> int | None:
        texts = ((index, "".join(self.rows[index])) for index in indexes)
        return next((index for index, text in texts if encodable(text) != text), None)

    def error(self, index: int, problem: str) -> UsageError:
        return UsageError(f"{self.path}, line {self.lines[index]}: {problem}")

    def to_bytes(self) -> bytes:
        text = io.StringIO()
        csv.writer(
            text,
            delimiter=self.delimiter,
            lineterminator=self.line_end,
            quoting=csv.QUOTE_ALL if self.is_all_quoted else csv.QUOTE_MINIMAL,
        ).writerows(self.rows)
        return text.getvalue().encode("utf-8-sig" if self.has_bom else "utf-8", "surrogateescape")


def read(path: Path, is_header: Callable[[Row, Row], bool], expected: str) -> Table:
    """`is_header` is given a row of plain headings, and the next. It decides the delimiter too."""
    try:
        if path.stat().st_size > LARGEST_TABLE_MB << 20:
            raise UsageError(f"{path} is larger than the limit of {LARGEST_TABLE_MB} MB")
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    if b"\0" in data:
        raise UsageError(
            f'{path} is not UTF-8, but UTF-16 or a workbook of sheets: save it as "CSV UTF-8", '
            "or download it with commas"
        )
    # Bytes of another encoding pass through unchanged.
    text = data.decode("utf-8-sig", "surrogateescape")
    csv.field_size_limit(LARGEST_TABLE_MB << 20)
    line_end = re.search(r"\r\n|\n|\r|$", text)
    for delimiter in ",;\t":
        rows, lines = _parse(text, delimiter)
        filled = [index for index, row in enumerate(rows) if "".join(row).strip()]
        for index, after in zip(filled[:ROWS_BEFORE_HEADER], [*filled[1:], None], strict=False):
            if is_header([*map(plain, rows[index])], [] if after is None else rows[after]):
                _require_closed_quotes(path, text, delimiter)
                ending = line_end[0] if line_end and line_end[0] else "\n"
                has_bom = data.startswith(codecs.BOM_UTF8)
                return Table(path, rows, lines, index, delimiter, ending, has_bom)
    raise UsageError(f"{path} has no header row with {expected}")


def _parse(text: str, delimiter: str) -> tuple[list[Row], list[int]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    rows, lines = [], [1]
    for row in reader:
        rows.append(row)
        lines.append(reader.line_num + 1)
    return rows, lines


def _require_closed_quotes(path: Path, text: str, delimiter: str) -> None:
    """An open one would swallow the rows after it."""
    rows, lines = _parse(f"{text}\nend", delimiter)
    if rows[-1] != ["end"]:
        raise UsageError(f"{path}, line {lines[-2]}: a quotation mark is never closed")


@lru_cache(1 << 12)  # Each look-up by name goes through the whole header.
def plain(heading: str) -> str:
    folded = unicodedata.normalize("NFKC", heading).casefold()
    return " ".join(folded.replace("_", " ").replace("e-mail", "email").split())


def number(cell: str) -> float | None:
    """With a decimal point or comma. Scores are too small to have thousands."""
    plain = cell.strip().replace("\N{MINUS SIGN}", "-").replace(",", ".")
    return float(plain) if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?", plain) else None


def figure(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def to_csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([as_text(cell) for cell in row] for row in rows)
    return text.getvalue()


def as_text(cell: object) -> str:
    if isinstance(cell, int | float):
        return figure(cell)
    text = one_line(str(cell or ""))
    # A spreadsheet would run it as a formula, even after a ; if that is its delimiter.
    return re.sub(r"(^|; ?)([=+@-])", r"\1'\2", text)
