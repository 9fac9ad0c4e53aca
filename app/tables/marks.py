"""What the user has said about the columns."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import InputError
from .codes import Codes


@dataclass(frozen=True)
class Marks:
    """What the user has said about the columns.

    id_column : str, optional
        The column that names people, or "none" if each row is a person.
    text_column : str or list of str, optional
        The columns of texts.
    only : str or list of str, optional
        Keep only some rows, as in "speaker=participant".
    missing : str, number or list of them, optional
        Codes for no answer, such as -99. "mood=9" is a code in one column.
    real : str, number or list of them, optional
        Values that look like codes or slips, but are real answers.
    outcome : str or list of str, optional
        The columns to predict. With `outcomes`, all of its usable columns by default.
    outcomes_id_column : str, optional
        The id column of `outcomes`, or "none" to pair the rows in their order.
    categorical : str or list of str, optional
        Columns whose numbers are classes.
    scale : str, list of str or dict, optional
        An outcome that sums items, as in "stress=q1,-q2,q3". A minus marks a reversed item.
    control : str or list of str, optional
        Columns that language should add to, such as age.
    by : str, optional
        A column of groups, to give accuracy and bias in each.
    repeated : bool, default False
        Each row has its own outcome, as in a diary study.
    """

    id_column: str | None = None
    text_column: Sequence[str] = ()
    only: Sequence[str] = ()
    missing: Sequence[str] = ()
    real: Sequence[str] = ()
    outcome: Sequence[str] = ()
    outcomes_id_column: str | None = None
    categorical: Sequence[str] = ()
    scale: Sequence[str] = ()
    control: Sequence[str] = ()
    by: str | None = None
    repeated: bool = False

    def codes(self, column: str) -> Codes:
        return Codes.of(column, self.missing, self.real)

    @property
    def scales(self) -> dict[str, list[str]]:
        pairs = (pair(said, "stress=q1,-q2,q3") for said in self.scale)
        # An item whose name has a comma stands in quotation marks, as in a CSV.
        return {name: next(csv.reader([items], skipinitialspace=True)) for name, items in pairs}

    @property
    def items(self) -> list[str]:
        return [item.removeprefix("-") for items in self.scales.values() for item in items]

    @property
    def covariates(self) -> list[str]:
        return [*self.control, *filter(None, [self.by])]


def pair(said: str, example: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in said.partition("="))
    if not (name and value):
        raise InputError(f"{said!r} must have a name and a value, as in {example}.")
    return name, value
