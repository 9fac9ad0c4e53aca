"""The text of a Word document, as it would read with all tracked changes accepted."""

from typing import Any

from .source import Source

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_COMPATIBILITY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
_UNREAD = {
    f"{_WORD}del",
    f"{_WORD}moveFrom",
    f"{_WORD}pPr",  # a paragraph's layout, which lists tab stops as if they were tabs
    f"{_COMPATIBILITY}Fallback",  # a second copy of each text box, for old versions of Word
}
_CHARACTERS = {
    f"{_WORD}tab": "\t",
    f"{_WORD}ptab": "\t",
    f"{_WORD}br": "\n",
    f"{_WORD}cr": "\n",
    f"{_WORD}noBreakHyphen": "-",
}


def read_word(source: Source) -> str:
    """With what is in tables, text boxes and form fields, and a line for each paragraph."""
    import docx
    from docx.opc.exceptions import OpcError

    with source.reading(OpcError):
        return _text(docx.Document(str(source.path)).element).removesuffix("\n")


def _text(element: Any) -> str:
    if element.tag in _UNREAD or _is_unfilled_field(element):
        return ""
    if element.tag == f"{_WORD}t":
        return element.text or ""
    if element.tag == f"{_WORD}ddList":
        return _chosen_entry(element)
    if element.tag in _CHARACTERS:
        return _CHARACTERS[element.tag]
    inside = "".join(_text(child) for child in element)
    if element.tag == f"{_WORD}txbxContent":
        return f"\n{inside}"
    return f"{inside}\n" if element.tag == f"{_WORD}p" else inside


def _is_unfilled_field(element: Any) -> bool:
    """It shows a prompt such as "Click here to enter text", which nobody wrote."""
    if element.tag != f"{_WORD}sdt":
        return False
    return element.find(f"{_WORD}sdtPr/{_WORD}showingPlcHdr") is not None


def _chosen_entry(choices: Any) -> str:
    """An older form's drop-down list keeps only the position of its answer."""
    entries = [entry.get(f"{_WORD}val", "") for entry in choices.findall(f"{_WORD}listEntry")]
    result = choices.find(f"{_WORD}result")
    position = 0 if result is None else int(result.get(f"{_WORD}val", 0))
    return entries[position] if 0 <= position < len(entries) else ""
