"""Reducing one upload, in a process apart from the server's."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import TooLargeError
from ..reduction.transform import Transform
from ..registry.manifest import Entry
from ..registry.release import cut
from ..rule import recommend
from ..tables.source import Source


@dataclass(frozen=True)
class Order:
    source: Source
    entry: Entry
    basis: Transform
    chosen: dict[str, Any]
    counted: bool  # whether k is still to be chosen, from the number of people
    csv: bool
    max_people: int


def fill(order: Order) -> Path:
    # Imported here, so that the server's own process never loads the table reader.
    import polars as pl

    from ..tables.embeddings import Embeddings
    from ..tables.output import as_frame, write_csv
    from ..tables.people import open_embeddings

    source = order.source

    def limited() -> Iterator[Embeddings]:
        count = 0
        for block in open_embeddings(source):
            if (count := count + len(block.ids)) > order.max_people:
                raise TooLargeError(
                    f"The upload has over {order.max_people:,} people, which is the limit."
                )
            yield block

    people, chosen = Embeddings.join(limited()), order.chosen
    if order.counted:
        rule = recommend(order.entry.domain, max(sum(people.usable), 1), order.entry.sizes)
        chosen |= {
            name: getattr(rule, name) for name in ("samples", "recommended_k", "k", "reason")
        }
    reduction = cut(order.entry.method, order.basis, chosen["k"])
    features = reduction.transform(people.vectors, name=str(source))
    result = source.path.with_name("result")
    if order.csv:
        write_csv(as_frame(people.ids, features, "f"), result)
        return result
    rows = pl.DataFrame({"row": features}).select(
        features=pl.when(pl.Series(people.usable)).then("row").implode()
    )
    with result.open("wb") as file:  # polars writes numbers many times faster than json does
        file.write(json.dumps(chosen | {"user_id": people.ids})[:-1].encode() + b", ")
        file.write(rows.write_ndjson()[1:].encode())
    return result
