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

_BLOCK = 2**24  # bytes
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_ANY_MESS = 99  # charset_normalizer then keeps every encoding that decodes, however odd the text
_ACCENTED_WORD = re.compile(r"\w{0,20}[^\0-\x7f]\w{0,20}")


def decided(file: IO[bytes], source: Source) -> tuple[Source, list[str]]:
    """With an encoding, and a note if it is one that could be mistaken for another."""
    if source.encoding:
        return source, []
    start = file.read(_BLOCK // 4) + file.readline(_BLOCK)
    file.seek(0)
    text = _as_western_european(start)
    if text is None:
        return source, []
    match = _ACCENTED_WORD.search(text)
    example = match[0] if match else None
    note = (
        f"{source} was read as Western European (Windows), which gives “{example}”. "
        "If that is wrong, name its encoding."
    )
    return replace(source, encoding="cp1252"), [note]


def _as_western_european(content: bytes) -> str | None:
    """The text, if the bytes are Windows-1252 and cannot be Unicode."""
    if content.startswith(_UTF16_MARKS):
        return None
    matches = charset_normalizer.from_bytes(
        content, cp_isolation=["utf_8", "cp1252"], threshold=_ANY_MESS
    )
    possible = [match.could_be_from_charset for match in matches]
    return str(matches[0]) if possible == [["cp1252"]] else None


def text_blocks(file: IO[bytes], source: Source) -> Iterator[str]:
    """Decoded text, in blocks of whole lines that end in a plain newline."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    size = 0
    unfinished: list[str] = []  # the parts of a line whose end is yet to come
    for text in _decoded(file, source):
        size += len(text)
        source.check_size(size)
        source.check_blank_lines(text)
        whole_lines, newline, rest = newlines.decode(text).rpartition("\n")
        if newline:
            yield "".join([*unfinished, whole_lines, newline])
            unfinished = []
        unfinished.append(rest)
    if any(unfinished):
        yield "".join([*unfinished, "\n"])


def _decoded(file: IO[bytes], source: Source) -> Iterator[str]:
    """A byte order mark overrides the source's encoding."""
    name = source.encoding or "utf-8"
    blocks = iter(partial(file.read, _BLOCK), b"")
    try:
        encoding = webencodings.Encoding(name, codecs.lookup(name))
        texts, _ = webencodings.iter_decode(blocks, encoding, errors="strict")
        yield from texts
    except LookupError:
        raise source.error(f"'{source.encoding}' is not a known encoding.") from None
    except UnicodeError:
        raise source.error(
            f"its encoding is not {name}. Save it as UTF-8 (in Excel, 'CSV UTF-8').",
            Remedy("If you know it", "encoding"),
        ) from None
