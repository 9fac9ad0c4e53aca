"""The data frames in R's .rds and .RData files.

`rdata` parses a file into plain objects, and only their vectors are looked at. Nothing is run.
"""

import bz2
import gzip
import lzma
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..errors import InputError
from .header import Parts, find_header, typed
from .r_frames import RFrame, attributes, is_data_frame, pairs, strings
from .source import CELL_BYTES, Source
from .workbooks import check_has_sheet, likeliest_sheet

_PACKINGS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_WORKSPACE = (b"RDX", b"RDA", b"RDB")
_SINGLE_OBJECT = (b"X\n", b"A\n", b"A\r", b"B\n")
_BLOCK = 2**20  # bytes
_STRING_MARK = b"\x00\x09"  # ends the flags of every string, however short
_STRING_BYTES = 300  # what the parser needs in memory for one


def read_r(source: Source) -> Parts:
    """Several data frames in one file are like the sheets of a workbook."""
    with source.reading(lzma.LZMAError, AssertionError, IndexError, TypeError, AttributeError):
        content = _unpacked(source)
        parsed = _parsed(content, source)
        source = replace(source, encoding=source.encoding or parsed.extra.encoding)
        frames = _data_frames(parsed.object, content.startswith(_WORKSPACE), source)
        name = _chosen(frames, source)
        frame = RFrame(frames[name], source)
    return typed(
        frame.cells,
        wording=frame.wording,
        value_labels=frame.value_labels,
        nominal=frame.nominal,
        sheet=name or None,
        sheets=list(filter(None, frames)),
    )


def _unpacked(source: Source) -> bytes:
    """The parser would unpack it too, but with no limit."""
    with source.path.open("rb") as file:
        start = file.read(max(map(len, _PACKINGS)))
    opener = next((each for mark, each in _PACKINGS.items() if start.startswith(mark)), open)
    blocks = []
    size = 0
    with opener(source.path, "rb") as file:
        for block in iter(partial(file.read, _BLOCK), b""):
            size += len(block) + _STRING_BYTES * block.count(_STRING_MARK)
            source.check_size(size)
            blocks.append(block)
    content = b"".join(blocks)
    if not content.startswith((*_WORKSPACE, *_SINGLE_OBJECT)):
        raise ValueError("It does not start as R's files do.")
    return content


def _parsed(content: bytes, source: Source) -> Any:
    import rdata.parser

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about the file's ending, which does not matter here
            return rdata.parser.parse_data(content, altrep_constructor_dict=_expansions(source))
    except InputError:
        raise
    except (NotImplementedError, ValueError, KeyError, RecursionError):
        raise source.error(
            "it is damaged, or holds a kind of R object that cannot be read. In R, save the data "
            'frame by itself, as in write.csv(data, "study.csv").'
        ) from None


def _expansions(source: Source) -> dict[bytes, Any]:
    """For the vectors that R stores as a recipe, such as 1:1000000, which takes a few bytes."""
    import rdata.parser

    usual = rdata.parser.DEFAULT_ALTREP_MAP
    expanded = 0

    def sequence(kind: bytes, state: Any) -> tuple[Any, Any]:
        nonlocal expanded
        count, start, step = state.value
        expanded += max(int(count), 0)
        source.check_size(expanded * CELL_BYTES)
        info, first = usual[kind](replace(state, value=np.array([1, start, 1])))
        return info, (start + step * np.arange(int(count))).astype(first.dtype)

    def numbers_as_strings(state: Any) -> tuple[Any, Any]:
        nonlocal expanded
        numbers = np.ma.masked_invalid(state.value[0].value)
        expanded += len(numbers) * _STRING_BYTES // CELL_BYTES
        source.check_size(expanded * CELL_BYTES)
        filled = replace(state.value[0], value=numbers.filled(0))
        info, cells = usual[b"deferred_string"](replace(state, value=(filled, state.value[1])))
        for position in np.flatnonzero(np.ma.getmaskarray(numbers)):
            cells[position].value = None
        return info, cells

    sequences = {kind: partial(sequence, kind) for kind in (b"compact_intseq", b"compact_realseq")}
    return {**usual, **sequences, b"deferred_string": numbers_as_strings}


def _data_frames(top: Any, is_workspace: bool, source: Source) -> dict[str, Any]:
    """By name. The one frame of an .rds file has none."""
    if is_workspace:
        objects = pairs(top)
    elif is_data_frame(top):
        objects = {"": top}
    elif top.info.type.name == "VEC":
        given = strings(attributes(top).get("names"), source) or [None] * len(top.value)
        named = enumerate(zip(given, top.value, strict=True), 1)
        objects = {name or str(position): each for position, (name, each) in named}
    else:
        objects = {}
    frames = {name: each for name, each in objects.items() if is_data_frame(each)}
    if not frames:
        raise source.error(
            'it holds no data frame. In R, save one with saveRDS(as.data.frame(data), "study.rds").'
        )
    return frames


def _chosen(frames: dict[str, Any], source: Source) -> str:
    if "" in frames:
        return ""
    check_has_sheet(list(frames), source)
    if source.sheet:
        return source.sheet
    merits = {}
    for name, frame in frames.items():
        columns = [column or "" for column in strings(attributes(frame).get("names"), source)]
        merits[name] = (find_header([columns], source).recognised, bool(columns))
    return likeliest_sheet(merits, source, "it holds several data frames.")
