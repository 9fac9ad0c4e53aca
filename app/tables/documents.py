"""A folder of documents as a table, with each one's folder, file name and text."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from .decoding import decided, text_blocks
from .source import Source

_UNREAD = (".doc", ".pdf", ".rtf", ".odt", ".pages")
_HIDDEN = (".", "~$", "__MACOSX")
_MOST_NOTES = 3  # a folder's files tend to share one encoding


def visible_files(folder: Path) -> list[Path]:
    """Without what macOS and Word leave beside the real ones."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return [file for file in files if not _is_hidden(file.relative_to(folder))]


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(_HIDDEN) for part in path.parts)


def read_document(source: Source) -> tuple[str, list[str]]:
    """Its text, and notes on its encoding."""
    if source.suffix == ".docx":
        import docx

        paragraphs = docx.Document(str(source.path)).element.xpath("//w:p")  # those in tables too
        return "\n".join(paragraph.text for paragraph in paragraphs), []
    with source.path.open("rb") as file:
        source, notes = decided(file, source)
        return "".join(text_blocks(file, source)), notes


def read_folder(source: Source) -> tuple[pl.DataFrame, list[str]]:
    """A file that lies in no subfolder stands for its own folder."""
    rows = []
    notes = []
    for path in visible_files(source.path):
        inner = path.relative_to(source.path)
        member = replace(source, path=path, label=f"{source}/{inner.as_posix()}")
        if member.suffix in _UNREAD:
            raise member.error("this kind of file cannot be read. Save it as .txt or .docx.")
        if path.suffix.lower() in (".txt", ".docx"):
            with member.reading():
                text, encoding_notes = read_document(member)
            folder = inner.parts[0] if len(inner.parts) > 1 else path.stem
            rows.append((folder, path.stem, text))
            notes += encoding_notes
    if not rows:
        raise source.error("it holds no .txt or .docx files.")
    return pl.DataFrame(rows, ["folder", "file", "text"], orient="row"), notes[:_MOST_NOTES]
