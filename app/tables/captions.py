"""WebVTT and SubRip captions as plain lines, with "Name: " wherever a voice is tagged."""

import html
import re

_TIMING = re.compile(r"\s*\[?[\d:.,]{4,16} ?--> ?[\d:.,]{4,16}(\](?P<words>.*))?")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]{1,200})>")
_MARKUP = re.compile(r"</?(?:[biuvc]|font|lang|ruby|rt)\b[^<>]{0,200}>|<[\d:.]+>|\{\\an\d\}")
_ABOUT_THE_FILE = re.compile(r"WEBVTT|NOTE(\s|$)|STYLE$|REGION$")
_BLANK_LINES = re.compile(r"\n\s*\n")
_OPENING_LINES = 30  # captions have their first timing among these, after any notes


def has_timings(text: str) -> bool:
    """Whether it is captions that were saved as text or pasted into Word."""
    opening = text.split("\n", _OPENING_LINES)[:_OPENING_LINES]
    return any(_TIMING.match(line) for line in opening)


def caption_lines(text: str) -> str:
    """Without timings, cue numbers, notes and markup."""
    spoken = []
    for block in _BLANK_LINES.split(text.strip()):
        spoken += _spoken_lines(block.split("\n"))
    voiced = _VOICE.sub(r"\n\1: ", "\n".join(spoken))
    lines = html.unescape(_MARKUP.sub("", voiced)).split("\n")
    return "\n".join(line.strip() for line in lines if line.strip())


def tagged_voices(text: str) -> set[str]:
    return {html.unescape(name).strip() for name in _VOICE.findall(text)}


def _spoken_lines(lines: list[str]) -> list[str]:
    timings = [_TIMING.match(line) for line in lines]
    if not any(timings):
        return [] if _ABOUT_THE_FILE.match(lines[0]) else lines
    spoken = []
    for index, (line, timing) in enumerate(zip(lines, timings, strict=True)):
        precedes_timing = index + 1 < len(lines) and timings[index + 1]
        names_the_cue = precedes_timing and (index == 0 or line.strip().isdecimal())
        if timing:
            spoken.append(timing["words"] or "")  # Whisper puts them on the timing's line
        elif not names_the_cue:
            spoken.append(line)
    return spoken
