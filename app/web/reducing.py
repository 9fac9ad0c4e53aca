"""Reducing one upload to the API. This runs in a worker."""

import json
from pathlib import Path

import polars as pl

from ..library.features import reduce
from ..library.reading import open_table, read
from .tasks import ReduceUpload


def reduce_upload(task: ReduceUpload, _: object) -> Path:
    source = task.source
    if not (table := open_table(source, task.id_column)).holds_embeddings:
        raise source.error(
            "it holds no embeddings: no columns such as dim0 to dim767 or Dim1 to Dim768, and no "
            "DLATK feature table. Texts are embedded on your own machine, with fewdims embed."
        )
    study, result = read(table, id_column=task.id_column), source.path.with_name("result.csv")
    selected = task.request.select(study.labelled)
    features = reduce(
        study, **task.request.keywords, output=result if task.csv else None, quiet=True
    )
    if not task.csv:
        rows = pl.DataFrame({"row": features.drop("user_id").to_numpy(order="c")})
        rows = rows.select(features=pl.when(pl.Series(study.usable)).then("row").implode())
        about = selected.record() | {"user_id": study.ids, "columns": selected.columns}
        with result.open("wb") as file:  # polars writes numbers many times faster than json does
            file.write(json.dumps(about)[:-1].encode() + b", ")
            file.write(rows.write_ndjson()[1:].encode())
    return result
