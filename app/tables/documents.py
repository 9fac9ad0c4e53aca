"""A folder of documents as a table, with each one's folder, file name and text."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from .decoding import decided, text_blocks
from .source import Source

_UNREAD = (".doc", ".pdf", ".rtf", ".odt", ".pages")


def visible_files(folder: Path) -> list[Path]:
    """Without what macOS and Word leave beside the real ones."""
    files = sorted(filter(Path.is_file, folder.rglob("*")))
    hidden = (".", "~$", "__MACOSX")
    return [f for f in files if not any(p.startswith(hidden) for p in f.relative_to(folder).parts)]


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
    rows, notes = [], []
    for path in visible_files(source.path):
        inner = path.relative_to(source.path)
        member = replace(source, path=path, label=f"{source}/{inner.as_posix()}")
        if member.suffix in _UNREAD:
            raise member.error("this kind of file cannot be read. Save it as .txt or .docx.")
        if path.suffix.lower() in (".txt", ".docx"):
            with member.reading():
                text, encoding = read_document(member)
            rows.append((inner.parts[0] if inner.parent.parts else path.stem, path.stem, text))
            notes += encoding
    if not rows:
        raise source.error("it holds no .txt or .docx files.")
    return pl.DataFrame(rows, ["folder", "file", "text"], orient="row"), notes[:3]
