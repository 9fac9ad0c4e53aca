"""Transcripts in the layouts of the usual tools. All of the words are model-written."""

import random

import docx
import pytest

import fewdims
from fewdims import InputError

QUESTIONS = ["How was your week?", "And your sleep?"]
ANSWERS = ["Long, with rain & wind.", "I woke at 4:30 most days."]
TIMING = "00:00:0{n}.000 --> 00:00:0{n}.900"
LAYOUTS = {
    "colon.txt": "{name}: {words}\n\n",
    "name above.txt": "{name}:\n{words}\n",
    "time first.txt": "[00:00:0{n}] {name}: {words}\n",
    "time after.txt": "{name} (00:0{n}): {words}\n",
    "f4.txt": "{name}: {words} #00:00:0{n}-5#\n",
    "otter.txt": "{name}  0:0{n}\n{words}\n\n",
    "zoom.txt": "[{name}] 10:02:0{n}\n{words}\n\n",
    "tabs.txt": "{name}\t{words}\n",
    "zoom.vtt": "{n}\n" + TIMING + "\n{name}: {words}\n\n",
    "teams.vtt": "3fa2/{n}-0\n" + TIMING + " align:start\n<v {name}><i>{words}</i></v>\n\n",
    "subrip.srt": "{n}\n" + TIMING.replace(".", ",") + "\n{name}: {words}\n\n",
    "colon.docx": "{name}: {words}\n",
    "teams.docx": "{name}   0:0{n}\n{words}\n",
    "older teams.docx": "0:0:{n}.0 --> 0:0:{n}.90\n{name}\n{words}\n",
}


def write(folder, person, layout, asker="Interviewer", speaker="Participant"):
    turns = [(asker, QUESTIONS[0]), (speaker, ANSWERS[0])]
    turns += [(asker, QUESTIONS[1]), (speaker, ANSWERS[1])]
    text = "".join(
        LAYOUTS[layout].format(n=n, name=name, words=words)
        for n, (name, words) in enumerate(turns, 1)
    )
    path = folder / f"{person}.{layout.rpartition('.')[2]}"
    if path.suffix == ".docx":
        document = docx.Document()
        for line in text.splitlines():
            document.add_paragraph(line)
        document.save(path)
    else:
        heading = "WEBVTT\n\nNOTE made up\n\n" if path.suffix == ".vtt" else ""
        path.write_text(heading + text, "utf-8")


def advice(folder):
    with pytest.raises(InputError, match="Say whose to use") as caught:
        fewdims.read(folder)
    return {remedy.when: remedy.value for remedy in caught.value.remedies}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_stops_and_the_advice_works(tmp_path, layout):
    for person in ("a", "b"):
        write(tmp_path, person, layout, asker="Dr Ng", speaker="Speaker 2")
    study = fewdims.read(tmp_path, only=advice(tmp_path)["For those of 'Speaker 2'"])
    assert study.ids == ["a", "b"]
    assert study.texts == [["\n".join(ANSWERS)]] * 2


@pytest.mark.parametrize("seed", range(5))
def test_people_who_go_by_their_own_names(tmp_path, seed):
    chance = random.Random(seed)
    people = ["Anna Berg", "José", "O'Neil, Pat", "P04", "Li Wei (Guest)", "Jan de Vries"]
    for number, name in enumerate(chance.sample(people, len(people))):
        asker = ("Dr Ng", "Sam")[number % 2]
        write(tmp_path, f"p{number}", chance.choice(list(LAYOUTS)), asker, name)
    only = advice(tmp_path)["For those of everyone but 'Dr Ng', 'Sam'"]
    assert fewdims.read(tmp_path, only=only).texts == [["\n".join(ANSWERS)]] * len(people)


def test_no_advice_loses_a_file_and_a_lost_file_is_reported(tmp_path):
    write(tmp_path, "a", "colon.txt")
    write(tmp_path, "b", "zoom.vtt")
    (tmp_path / "c.txt").write_text("I wrote mine down.")
    for only in advice(tmp_path).values():
        assert fewdims.read(tmp_path, only=only).ids == ["a", "b", "c"]
    notes = fewdims.read(tmp_path, only="speaker=Participant").shareable_notes
    assert "whole files with none of the chosen rows (1)" in notes[0]


def test_a_turn_runs_on_until_the_next_name(tmp_path):
    (tmp_path / "a.txt").write_text("I: Well?\nP: Fine.\nThe thing is: I slept.\nI: Good.\n")
    assert fewdims.read(tmp_path, only="speaker=P").texts == [["Fine.\nThe thing is: I slept."]]


def test_only_the_interviewer_is_named(tmp_path):
    (tmp_path / "a.txt").write_text("Q: How are you?\nFine.\nQ: And work?\nBusy.\n")
    only = advice(tmp_path)["For those of 'unnamed'"]
    assert fewdims.read(tmp_path, only=only).texts == [["Fine.\nBusy."]]


def test_captions_with_no_names_lose_only_their_timings(tmp_path):
    (tmp_path / "a.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nI am\n42\n")
    study = fewdims.read(tmp_path)
    assert study.texts == [["I am\n42"]]
    assert "no speaker is named" in study.notes[1]


@pytest.mark.parametrize(
    "text",
    [
        "Name: Anna\nDate: 3 May\nIt was a long week.\n",
        "Note: I was late.\nWe met at 10:30.\nNote: it rained.\n",
        "ok\nlol\nsee you at the station\nok\nlol\n",
    ],
)
def test_other_documents_stay_whole(tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    assert fewdims.read(tmp_path).texts == [[text]]
