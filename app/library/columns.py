"""How to read a table that is not a study, such as texts that come one a row."""

from dataclasses import dataclass

from ..plan.keywords import ByColumn, Names, listed, with_reading
from ..plan.model import Plan
from ..tables.table import Table
from .datatypes import Data
from .reading import open_table


@dataclass(frozen=True, kw_only=True)
class Columns:
    """What the user has said about one table. The fields are the keywords of the same names."""

    id_column: str | None = None
    text_column: Names | None = None
    missing: ByColumn | None = None
    real: ByColumn | None = None
    sheet: str | None = None
    encoding: str | None = None

    def plan(self) -> Plan:
        return with_reading(
            Plan(),
            id_column=self.id_column,
            text_column=self.text_column,
            missing=self.missing,
            real=self.real,
        )

    def open(self, data: Data, prefix: str = "") -> Table:
        """`prefix` begins the keywords that an error suggests, as in examples_sheet."""
        text_columns = listed(self.text_column)
        return open_table(
            data,
            *text_columns,
            embeddings=not text_columns,
            sheet=self.sheet,
            encoding=self.encoding,
            prefix=prefix,
        )
