"""The types of what the library's functions take and give."""

import os
from typing import Any, Protocol

import polars as pl
from typing_extensions import TypeVar  # Python's own takes a default from 3.13

from ..tables.source import Source
from ..tables.study import Study
from ..tables.table import Table


class PandasFrame(Protocol):
    """What marks a pandas frame. pandas is optional, so its own class cannot be named."""

    @property
    def iloc(self) -> Any: ...

    @property
    def columns(self) -> Any: ...


FilePath = str | os.PathLike[str]

# Data whose results come back as a polars frame. The page gives a Source or a Table.
PolarsData = FilePath | pl.DataFrame | pl.LazyFrame | Study | Source | Table
Data = PolarsData | PandasFrame

# In `data: PolarsData | Frame`, this is a pandas frame if one is given, and otherwise polars'.
Frame = TypeVar("Frame", bound=pl.DataFrame | PandasFrame, default=pl.DataFrame)
