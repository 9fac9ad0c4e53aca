"""Bytes as text."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import IO

import charset_normalizer
import webencodings

from ..errors import Remedy
from .source import Source

_BLOCK = 2**24


def decided(file: IO[bytes], source: Source) -> tuple[Source, list[str]]:
    """With an encoding, and a note if it is one that could be mistaken for another."""
    if source.encoding:
        return source, []
    start = file.read(_BLOCK // 4) + file.readline(_BLOCK)
    file.seek(0)
    found = charset_normalizer.from_bytes(start, cp_isolation=["utf_8", "cp1252"], threshold=99)
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or [
        match.could_be_from_charset for match in found
    ] != [["cp1252"]]:
        return source, []
    word = re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", str(found[0]))
    note = f"{source} was read as Western European (Windows), which gives “{word and word[0]}”."
    return replace(source, encoding="cp1252"), [f"{note} If that is wrong, name its encoding."]


def text_blocks(file: IO[bytes], source: Source) -> Iterator[str]:
    """Decoded text, in blocks of whole lines that end in a plain newline."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    size = 0
    rest: list[str] = []
    try:
        name, blocks = source.encoding or "utf-8", iter(partial(file.read, _BLOCK), b"")
        encoding = webencodings.Encoding(name, codecs.lookup(name))
        for text in webencodings.iter_decode(blocks, encoding, errors="strict")[0]:
            size += len(text)
            source.check_size(size)
            source.check_blank_lines(text)
            whole, end, partial_line = newlines.decode(text).rpartition("\n")
            if end:
                yield "".join([*rest, whole, end])
                rest = []
            rest.append(partial_line)
    except LookupError:
        raise source.error(f"'{source.encoding}' is not a known encoding.") from None
    except UnicodeError:
        raise source.error(
            f"its encoding is not {name}. Save it as UTF-8 (in Excel, 'CSV UTF-8').",
            Remedy("If you know it", "encoding"),
        ) from None
    if any(rest):
        yield "".join([*rest, "\n"])
