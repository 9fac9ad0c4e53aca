"""The scores as a table in APA style, for Word."""

import io
import re
from collections.abc import Sequence

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt

from .outcome import Section
from .rendering import amount, decimal, interval


def _row(section: Section) -> list[str]:
    truth, numeric = section.run.truth, not section.outcome.classes
    spread = (
        [amount(x) for x in (truth.mean(), truth.std(ddof=1), section.error)]
        if numeric
        else ["—"] * 3
    )
    p = "< .001" if section.p < 0.001 else decimal(section.p, 3)
    score = f"{section.metric.removeprefix('Pearson ')} = {interval(section.score)}"
    return [section.outcome.name, f"{len(truth):,}", *spread, score, p]


def apa_table(sections: Sequence[Section]) -> bytes:
    document = docx.Document()
    font = document.styles["Normal"].font
    font.name, font.size = "Times New Roman", Pt(11)
    document.add_paragraph().add_run("Table 1").bold = True
    document.add_paragraph().add_run(
        "Cross-Validated Accuracy of Predictions From Language"
    ).italic = True
    rows = [["Outcome", "n", "M", "SD", "RMSE", "Accuracy [95% CI]", "p"], *map(_row, sections)]
    table = document.add_table(len(rows), len(rows[0]))
    for number, (row, values) in enumerate(zip(table.rows, rows, strict=True)):
        edges = ["top", "bottom"] if not number else ["bottom"] * (number == len(rows) - 1)
        lines = "".join(f'<w:{edge} w:val="single" w:sz="6"/>' for edge in edges)
        for cell, value, width in zip(
            row.cells, values, (95, 42, 45, 45, 45, 125, 45), strict=True
        ):
            text = cell.paragraphs[0].add_run(re.sub(r"[\0-\x1f]", " ", value))
            text.italic, cell.width = not number and value in ("n", "M", "SD", "p"), Pt(width)
            cell._tc.get_or_add_tcPr().append(
                parse_xml(f"<w:tcBorders {nsdecls('w')}>{lines}</w:tcBorders>")
            )
    note = document.add_paragraph()
    note.add_run("Note. ").italic = True
    corrected = ", corrected for the number of outcomes by Holm’s method" * (len(sections) > 1)
    note.add_run(
        "Accuracy is for the adaptive learner in 10-fold cross-validation. RMSE = root mean square "
        f"error; CI = confidence interval. The p values are one-sided{corrected}."
    )
    document.save(file := io.BytesIO())
    return file.getvalue()
