"""The results as a table in APA style, for Word."""

import io
import re
from collections.abc import Sequence
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt

from .findings import Result
from .rendering import amount, decimal, interval
from .verdicts import LEVEL, Section

# Each column, and its width in points.
_COLUMNS = {
    "Outcome": 105,
    "n": 40,
    "M": 42,
    "SD": 42,
    "RMSE": 45,
    "Accuracy [95% CI]": 135,
    "p": 45,
}
_SYMBOLS = ("n", "M", "SD", "p")  # APA sets these in italics
_DESCRIPTIVES = ("M", "SD", "RMSE")


def _rows(section: Section) -> list[list[str]]:
    """One for the outcome's accuracy, and one under it for each further result."""
    accuracy, *further = (result for result in section.results if not result.for_comparison)
    descriptives = section.findings[0].descriptives
    spread = [amount(descriptives[name]) if descriptives else "—" for name in _DESCRIPTIVES]
    rows = [[section.name, f"{accuracy.people:,}", *spread, *_tested(accuracy, section)]]
    for result in further:
        label = f"\N{EM SPACE}{result.scope[:1].upper()}{result.scope[1:]}"
        rows.append([label, f"{result.people:,}", "", "", "", *_tested(result, section)])
    return rows


def _tested(result: Result, section: Section) -> list[str]:
    """Its figure, and a p value if the verdict rests on it."""
    figure = f"{result.title.removeprefix('Pearson ')} = {interval(result.score)}"
    if result is not section.decisive:
        return [figure, ""]
    return [figure, "< .001" if section.p < 0.001 else _p_value(section)]


def _p_value(section: Section) -> str:
    """Never rounded across the level of the verdict."""
    return decimal(min(section.p, LEVEL - 0.001) if section.shown else section.p, 3)


def _note(sections: Sequence[Section]) -> str:
    correction = ""
    if len(sections) > 1:
        correction = ", corrected for the number of outcomes by Holm’s method"
    return (
        "Accuracy is for the adaptive learner in cross-validation, and n counts people. RMSE = "
        f"root mean square error; CI = confidence interval. The p values are two-sided"
        f"{correction}, and are 1 for a score below chance."
    )


def _rule(cell: Any, edges: Sequence[str]) -> None:
    lines = "".join(f'<w:{edge} w:val="single" w:sz="6"/>' for edge in edges)
    cell._tc.get_or_add_tcPr().append(
        parse_xml(f"<w:tcBorders {nsdecls('w')}>{lines}</w:tcBorders>")
    )


def apa_table(sections: Sequence[Section]) -> bytes:
    document = docx.Document()
    font = document.styles["Normal"].font
    font.name = "Times New Roman"
    font.size = Pt(11)
    document.add_paragraph().add_run("Table 1").bold = True
    title = document.add_paragraph().add_run(
        "Cross-Validated Accuracy of Predictions From Language"
    )
    title.italic = True

    rows = [list(_COLUMNS), *(row for section in sections for row in _rows(section))]
    table = document.add_table(len(rows), len(_COLUMNS))
    for column, width in zip(table.columns, _COLUMNS.values(), strict=True):
        column.width = Pt(width)
    for number, (row, values) in enumerate(zip(table.rows, rows, strict=True)):
        for cell, value, width in zip(row.cells, values, _COLUMNS.values(), strict=True):
            cell.width = Pt(width)
            text = cell.paragraphs[0].add_run(re.sub(r"[\0-\x1f]", " ", value))
            if number == 0:
                text.italic = value in _SYMBOLS
                _rule(cell, ["top", "bottom"])
            elif number == len(rows) - 1:
                _rule(cell, ["bottom"])

    note = document.add_paragraph()
    note.add_run("Note. ").italic = True
    note.add_run(_note(sections))
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()
