"""Documents as a table, with each one's folder, file name and text.

A transcript has a row for each of its speakers.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from . import captions, transcripts
from .decoding import decided, text_blocks
from .source import Source
from .word import read_word

_CAPTIONS = (".vtt", ".srt")
DOCUMENTS = (".txt", ".docx", *_CAPTIONS)
SPEAKER = "speaker"
_MOST_NOTES = 3  # a folder's files tend to share one encoding


@dataclass(frozen=True)
class Document:
    text: str
    speakers: set[str]
    is_captions: bool
    notes: list[str]  # on its encoding


def read_documents(members: Sequence[Source]) -> tuple[pl.DataFrame, list[str]]:
    """The texts, with the position of each one's `member`, and notes on how they were read."""
    documents = [_read_document(member) for member in members]
    known = {speaker for document in documents for speaker in document.speakers}
    rows = []
    voiceless = 0
    for position, document in enumerate(documents):
        said = transcripts.by_speaker(document.text, known) if known else {}
        if not said:
            said = {transcripts.UNNAMED: document.text}
            voiceless += document.is_captions
        rows += [(position, speaker, text) for speaker, text in said.items()]
    frame = pl.DataFrame(rows, ["member", SPEAKER, "text"], orient="row")
    notes = [note for document in documents for note in document.notes][:_MOST_NOTES]
    if voiceless:
        notes.append(
            f"In {voiceless:,} of the files of captions no speaker is named, so an interviewer's "
            "words cannot be told from the person's own."
        )
    return (frame if known else frame.drop(SPEAKER)), notes


def _read_document(source: Source) -> Document:
    with source.reading():
        text, notes = _read_text(source)
    if source.suffix not in _CAPTIONS and not captions.has_timings(text):
        return Document(text, transcripts.speakers_in(text), is_captions=False, notes=notes)
    spoken = captions.caption_lines(text)
    speakers = (
        captions.tagged_voices(text)
        or transcripts.speakers_in(spoken)
        or transcripts.opening_speakers(spoken)
    )
    return Document(spoken, speakers, is_captions=True, notes=notes)


def _read_text(source: Source) -> tuple[str, list[str]]:
    if source.suffix == ".docx":
        return read_word(source), []
    with source.path.open("rb") as file:
        source, notes = decided(file, source)
        return "".join(text_blocks(file, source)), notes
