"""JSON as rows: a list of records, a record on each line, or an object keyed by id."""

import io
import json
from collections import Counter
from contextlib import suppress
from typing import IO, Any

import polars as pl

from . import arrays, names, shapes
from .decoding import text_blocks
from .frames import mixed_column
from .source import CELL_BYTES, Source

Record = dict[str, Any]

_EXAMPLE = '{"id": "a", "text": "Hello"}'


def read_json(file: IO[bytes], source: Source) -> pl.DataFrame:
    text = "".join(text_blocks(file, source))
    records = None
    if source.suffix == ".json" and text.lstrip().startswith("{"):
        with suppress(json.JSONDecodeError):  # it may have an object on each line
            body = json.loads(text)
            if isinstance(body.get("embeddings"), list):
                return arrays.read_object(body, source)
            records = _records_of_object(_decoder(source).decode(text), source)
    if records is None:
        records = _listed_records(text, source)
    if not all(isinstance(record, dict) for record in records):
        raise source.error(f"each record must be an object, such as {_EXAMPLE}.")
    records = _with_a_row_a_message(_flattened(records), source)
    keys = _keys(records)
    source.check_size(len(keys) * len(records) * CELL_BYTES)
    return pl.DataFrame([_column(key, records) for key in keys])


def _decoder(source: Source) -> json.JSONDecoder:
    """Numbers stay as typed: an id of 1.10 is not 1.1."""

    def as_record(pairs: list[tuple[str, Any]]) -> Record:
        record = dict(pairs)
        if len(record) < len(pairs):
            key, _ = Counter(key for key, _ in pairs).most_common(1)[0]
            raise source.error(f"one object has the key {key[:40]!r} twice. Rename or remove one.")
        return record

    return json.JSONDecoder(
        parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=as_record
    )


def _listed_records(text: str, source: Source) -> list[Any]:
    decoder = _decoder(source)

    def parse(part: str, lines_above: int) -> Any:
        try:
            return decoder.decode(part)
        except json.JSONDecodeError as error:
            raise source.error("this is not valid JSON.", row=lines_above + error.lineno) from None

    is_indented_object = text.lstrip().partition("\n")[0].strip() == "{"
    if is_indented_object:
        return [parse(text, lines_above=0)]
    if text.lstrip().startswith("["):
        return list(parse(text, lines_above=0))
    lines = enumerate(io.StringIO(text))
    return [parse(line, lines_above=index) for index, line in lines if line.strip()]


def _records_of_object(body: Record, source: Source) -> list[Any]:
    """Its keys may be the names of columns, those of one record's fields, or people's ids."""
    values = [value for value in body.values() if value is not None]
    has_column_names = any(names.is_id(key) or names.is_plainly_text(key) for key in body)
    lists = [key for key, value in body.items() if _is_list_of_records(value)]
    all_objects = all(isinstance(value, dict) for value in values)
    all_lists = all(isinstance(value, list) for value in values)
    if len(body) == 1 and (lists or (all_objects and not has_column_names)):
        inner = values[0] if values else {}  # a wrapper, as in {"data": [...]}
        if lists:
            return list(inner)
        if inner and all(isinstance(value, dict | list) for value in inner.values()):
            return _records_of_object(inner, source)
    if all_objects and (has_column_names or _are_numbered_rows(values)):
        return _rows_of_columns(body, source)
    if all_lists and not lists and len({len(value) for value in values}) == 1:
        if has_column_names:
            return [dict(zip(body, row, strict=False)) for row in zip(*body.values(), strict=True)]
        if len(values[0]) > len(body):
            raise source.error(
                "it is not clear whether its keys are people or columns. Save it as a list of "
                f"records, such as [{_EXAMPLE}]."
            )
    if any(map(names.is_id, body)):
        return [body]
    if len(lists) == 1 and not all_lists:  # records beside facts about the export
        return list(body[lists[0]])
    return [body] if has_column_names else _keyed_by_id(body)


def _is_list_of_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(i, dict) for i in value)


def _are_numbered_rows(columns: list[Record]) -> bool:
    """pandas numbers the cells of each column from 0."""
    return all("0" in column and all(map(str.isdecimal, column)) for column in columns)


def _rows_of_columns(body: Record, source: Source) -> list[Record]:
    columns = {name: cells or {} for name, cells in body.items()}
    row_names = _keys(list(columns.values()))
    source.check_size(len(row_names) * len(columns) * CELL_BYTES)
    rows = []
    for row_name in row_names:
        cells = {name: column.get(row_name) for name, column in columns.items()}
        rows.append({names.unnamed(1): row_name} | cells)
    return rows


def _keyed_by_id(body: Record) -> list[Record]:
    """Each key is an id, unless the records have a surer name for their person."""
    rows = []
    for key, value in body.items():
        if isinstance(value, dict):
            name = "case id" if "id" in map(names.plain, value) else "id"
            rows.append({name: key} | value)
        else:
            rows += [{"id": key} | _own_names(each, "message", []) for each in _as_records(value)]
    return rows


def _as_records(value: Any) -> list[Record]:
    if isinstance(value, dict):
        return [value]
    if value is None or value == []:
        return [{}]
    return value if _is_list_of_records(value) else [{"text": value}]


def _keys(records: list[Record]) -> list[str]:
    return list(dict.fromkeys(key for record in records for key in record))


def _flattened(records: list[Record]) -> list[Record]:
    """A field that always holds an object becomes columns, such as "scores.stress"."""
    kinds = {(key, type(value)) for record in records for key, value in record.items()}
    objects = {key for key, kind in kinds if kind is dict}
    objects -= {key for key, kind in kinds if kind not in (dict, type(None))}
    if not objects:
        return records
    rows = []
    for record in records:
        row: Record = {}
        for key, value in record.items():
            if key in objects:
                row |= {f"{key}.{inner}": cell for inner, cell in (value or {}).items()}
            else:
                row[key] = value
        rows.append(row)
    return rows


def _with_a_row_a_message(records: list[Record], source: Source) -> list[Record]:
    """People's lists of messages as rows, on each of which the person's own fields repeat."""
    lists = {key for record in records for key in record if _is_list_of_records(record[key])}
    if not lists:
        return records
    own = [key for key in _keys(records) if key not in lists]
    source.check_size(len(own) * len(records) * CELL_BYTES)
    if any(names.is_text(key) or _holds_prose(key, records) for key in own):
        return records  # its texts are at the top, and would count once for each message
    numbered = not any(names.is_id(key) or names.ends_in_id(key) for key in own)
    rows = []
    size = 0
    for number, record in enumerate(records, 1):
        messages = [
            _own_names(message, key, own)
            for key in record
            if key in lists
            for message in _as_records(record[key])
        ]
        person = {key: record.get(key) for key in own}
        if numbered:
            person["record id"] = str(number)
        size += len(messages) * len(json.dumps(person))
        source.check_size(size)
        rows += [message | person for message in messages or [{}]]
    return rows


def _own_names(message: Record, key: str, taken: list[str]) -> Record:
    """A message's own id must not be taken for the person's."""
    fields = {}
    for name, cell in message.items():
        clashes = name in taken or names.plain(name) == "id"
        fields[f"{key}.{name}" if clashes else name] = cell
    return fields


def _holds_prose(key: str, records: list[Record]) -> bool:
    cells = [record[key] for record in records if isinstance(record.get(key), str)]
    return shapes.is_prose(mixed_column(key, cells))


def _column(key: str, records: list[Record]) -> pl.Series:
    values = [record.get(key) for record in records]
    return mixed_column(key, [json.dumps(v) if isinstance(v, bool) else v for v in values])
