import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

import fewdims


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(text, properties=""):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{run(text)}</w:sdtContent></w:sdt>"


DELETED = "<w:del><w:r><w:delText>very </w:delText><w:tab/></w:r></w:del>"
DROP_DOWN = (
    '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:ddList><w:result w:val="1"/>'
    '<w:listEntry w:val="very "/><w:listEntry w:val="not "/></w:ddList></w:ffData></w:fldChar>'
    "<w:instrText>FORMDROPDOWN</w:instrText></w:r>"
)


@pytest.mark.parametrize(
    "middle",
    [
        f"{DELETED}<w:ins>{run('not ')}</w:ins>",
        f"<w:moveFrom>{run('very ')}</w:moveFrom><w:moveTo>{run('not ')}</w:moveTo>",
        field("not ") + field("Click here to enter text.", "<w:showingPlcHdr/>"),
        f'<w:fldSimple w:instr="FORMTEXT">{run("not ")}</w:fldSimple>',
        DROP_DOWN,
    ],
    ids=range(5),
)
def test_tracked_changes_and_form_fields(tmp_path, middle):
    document = docx.Document()
    paragraph = f"<w:p {nsdecls('w')}>{run('I am ')}{middle}{run('happy.')}</w:p>"
    document.element.body.insert(0, parse_xml(paragraph))
    document.save(tmp_path / "a.docx")
    assert fewdims.read(tmp_path).texts == [["I am not happy."]]


@pytest.mark.parametrize(
    ("content", "words"),
    [(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600), "has a password"), (b"junk", "damaged")],
    ids=["locked", "damaged"],
)
def test_a_document_that_cannot_be_opened(tmp_path, content, words):
    (tmp_path / "a.docx").write_bytes(content)
    with pytest.raises(fewdims.InputError, match=f"a.docx.*{words}"):
        fewdims.read(tmp_path)
