"""CSV and TSV, with the delimiter and the quoting told from the content."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from annoplatform.errors import InputError
from annoplatform.formats import columns, limits
from annoplatform.formats.columns import NumberedCells
from annoplatform.formats.text import Text

DELIMITERS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars"}
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)

# The csv module has one limit for the whole process, by default 131,072 characters.
csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))


class Delimited:
    def __init__(self, text: Text, delimiter: str | None) -> None:
        self._text = text
        self.sample = _first_lines(text)
        hint = _EXCEL_HINT.fullmatch(self.sample[0]) if self.sample else None
        self._has_hint = hint is not None
        self.sample = self.sample[self._has_hint :]
        hinted = hint[1] if hint and hint[1] not in '"\r' else None
        self.found = delimiter or hinted or _detect_delimiter(self.sample)
        # With one column, a comma in a cell is part of the text.
        self.delimiter = self.found or "\0"
        self._padded = self._is_padded()
        self._quoted = True
        if self.delimiter in "\t\0":
            self._quoted = self._quotes_pair_up()

    def __iter__(self) -> Iterator[NumberedCells]:
        """Rows, numbered as a spreadsheet shows them."""
        number = int(self._has_hint)
        try:
            for number, cells in enumerate(self._reader(), 1 + self._has_hint):
                yield number, cells
        except csv.Error as error:
            raise _explain(error, number + 1) from None

    def _reader(self) -> Iterator[list[str]]:
        reader = csv.reader(
            islice(self._text.lines(), self._has_hint, None),
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self._quoted else csv.QUOTE_NONE,
            skipinitialspace=self._padded,
            strict=True,
        )
        return islice(reader, 2 * limits.ROWS)  # The table refuses it sooner; this ends a search.

    def _is_padded(self) -> bool:
        """Typed by hand as `a, b, c`, where the spaces belong to no cell."""
        rows = _parse(self.sample, self.delimiter)
        header = rows[columns.header_position(rows)][1] if rows else []
        padded = [row[1].startswith(" ") for _, row in rows if len(row) > 1 and row[1]]
        return len(header) > 1 and header[1].startswith(" ") and 2 * sum(padded) > len(padded)

    def _quotes_pair_up(self) -> bool:
        """Many tools write TSV with no quoting, so a text may well start with a quotation mark."""
        try:
            for _ in self._reader():
                pass
        except csv.Error:
            header = next((line for line in self.sample if self.delimiter in line), "")
            return header.startswith('"')
        return True


def _first_lines(text: Text) -> list[str]:
    lines, size = [], 0
    for line in islice(text.lines(), 2000):
        lines.append(line)
        size += len(line)
        if size > limits.CELL_CHARACTERS or (size > 2**16 and len(lines) > 50):
            break
    return lines


def _parse(lines: Iterable[str], delimiter: str) -> list[NumberedCells]:
    rows: list[NumberedCells] = []
    try:
        for number, cells in enumerate(csv.reader(lines, delimiter=delimiter), 1):
            if any(cell.strip() for cell in cells):
                rows.append((number, cells[: limits.COLUMNS + 1]))
            if len(rows) == 60:
                break
    except csv.Error:
        pass  # The full reading reports it, with its row.
    return rows


def _detect_delimiter(lines: list[str]) -> str | None:
    scores = {delimiter: _score(_parse(lines, delimiter)) for delimiter in DELIMITERS}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] > (0, 0, 0) else None


def _score(rows: list[NumberedCells]) -> tuple[float, float, float]:
    """How much the rows look like a table: a known header, even widths, many columns."""
    if not rows:
        return 0, 0, 0
    position = columns.header_position(rows)
    header = rows[position][1]
    words = sum(map(columns.is_header_word, header))
    if len(header) < 2 or (not words and columns.is_header_word(rows[0][1][0])):
        return 0, 0, 0
    widths = Counter(len(cells) for _, cells in rows[position:])
    evenness = max(count for width, count in widths.items() if width > 1) / len(rows)
    if not words and evenness < 0.5:
        return 0, 0, 0
    return min(words, 2), evenness, len(header)


def _explain(error: csv.Error, row: int) -> InputError:
    if "field larger" in str(error):
        return limits.exceeded(
            f"A cell in row {row}",
            limits.CELL_CHARACTERS,
            "characters",
            "Is a quotation mark left open?",
        )
    return InputError(
        f"Row {row}: a quoted cell is not closed, or text follows its closing quotation mark. "
        'Inside a quoted cell, write a quotation mark twice ("").',
        field="file",
    )
