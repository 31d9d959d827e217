import io
import struct
import zipfile

import pytest
from docx.enum.section import WD_SECTION
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from agent.errors import BadInput
from agent.files import pdf as pdf_reading
from agent.files.attachments import attachment, attachment_at
from agent.files.limits import LARGEST_FILE
from tests.papers import pdf, typeset, word

LONG = (
    "The tenant may end the lease after two years, provided that six months' notice has been given in writing "
    "and that no rent is owed on the day on which the notice is served on the landlord or on the landlord's agent."
)
TEXTS = ["The café’s rent is £900 – “all in”.\n\nIt’s due on the 1st.", "Rent: £900", "José owes €5.\nNaïve?"]


def pages(name, content):
    return list(attachment(name, content).pages)


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_as_people_save_it_reads_like_a_clean_file(text, encoding, newline):
    assert pages("NOTES.TXT", text.replace("\n", newline).encode(encoding)) == [text]


@pytest.mark.parametrize("text", ["€5→½", "¼ × £8 ≈ £2", "Czynsz: 900 zł"])
def test_a_short_text_full_of_symbols_is_not_taken_for_another_encoding(text):
    assert pages("notes.txt", text.encode()) == [text]


def test_what_cannot_be_seen_makes_no_difference():
    assert pages("a.md", "\x1b[32mThe\xa0cafe\u0301\x1b[0m  \nre\xadopens.\x1a".encode()) == ["The café\nreopens."]


def test_a_running_footer_is_kept_once():
    assert pages("a.pdf", pdf(["One."], ["Two."], ["Three."])) == ["Page 1\n\nOne.", "Two.", "Three."]


def test_a_name_loses_its_folders_and_a_form_feed_turns_the_page():
    step = attachment("C:\\Users\\ann\\new\nnotes.md", "# 很好 🙂\fTwo".encode())
    assert (step.attach, step.pages) == ("new notes.md", ("# 很好 🙂", "Two"))


def test_a_pdf_s_wrapped_lines_are_paragraphs_again():
    assert pages("a.pdf", pdf(["# Break clause", LONG, "The roof is sound."], [LONG])) == [
        f"Page 1\n\nBreak clause\n\n{LONG}\n\nThe roof is sound.",
        f"Page 2\n\n{LONG}",
    ]


@pytest.mark.parametrize(
    ("head", "tail", "whole"),
    [
        ("inter-", "national", "international"),
        ("dilapi-", "dations", "dilapidations"),
        ("long-", "term", "long-term"),
        ("co-", "signatory", "co-signatory"),
        ("10-", "20", "10-20"),
        ("non-", "EU", "non-EU"),
    ],
)
def test_only_a_hyphen_that_the_layout_added_is_taken_out(head, tail, whole):
    [page] = pages("a.pdf", typeset([f"Each co-signatory has agreed to the {head}", f"{tail} terms."]))
    assert page == f"Each co-signatory has agreed to the {whole} terms."


def test_a_sentence_that_runs_over_a_page_keeps_its_qualifier():
    first, second = pages("a.pdf", typeset(["The roof is sound and needs no work"], ["unless it rains. Rent is 900."]))
    assert (first, second) == ("The roof is sound and needs no work unless it rains.", "Rent is 900.")


@pytest.mark.parametrize(("head", "tail"), [("says Dr.", "Shah, unless"), ("says", "our Dr. Shah, unless")])
def test_a_title_at_a_page_s_edge_ends_no_sentence(head, tail):
    runs = f"<w:r><w:t>It is sound, {head} </w:t><w:lastRenderedPageBreak/><w:t>{tail} it rains. Two.</w:t></w:r>"
    paragraph = parse_xml(f"<w:p {nsdecls('w')}>{runs}</w:p>")
    content = word(build=lambda document: document.element.body.sectPr.addprevious(paragraph))
    assert pages("a.docx", content) == [f"It is sound, {head} {tail} it rains.", "Two."]


def test_no_sentence_of_a_flowing_pdf_is_cut():
    read = pages("a.pdf", pdf([" ".join([LONG] * 7)] * 12))
    assert len(read) > 2 and sum(page.count(LONG) for page in read) == 84


def test_a_word_file_is_read_in_order_with_its_tables():
    def build(document):
        for rows in ([("Site", "Rent", "Term"), ("Leeds", "900", "Five years")], [("Deposit", "2,000")]):
            table = document.add_table(0, len(rows[0]))
            for row in rows:
                for cell, text in zip(table.add_row().cells, row, strict=True):
                    cell.text = text
        document.add_page_break()
        document.add_paragraph("On the second page.")
        document.add_section(WD_SECTION.CONTINUOUS)
        document.add_paragraph("Still there.")
        document.add_section(WD_SECTION.NEW_PAGE)
        document.add_paragraph("On the third.")

    assert pages("a.docx", word("Terms", build=build)) == [
        "Terms\n\nSite | Rent | Term\n\nSite: Leeds | Rent: 900 | Term: Five years\n\nDeposit | 2,000",
        "On the second page.\n\nStill there.",
        "On the third.",
    ]


def test_word_s_own_breaks_and_tracked_changes_read_as_word_shows_them():
    paragraphs = [
        "<w:r><w:t>The roof is sound </w:t></w:r><w:r><w:lastRenderedPageBreak/><w:t>unless it rains. Two.</w:t></w:r>",
        '<w:r><w:br w:type="page"/></w:r>',
        "<w:r><w:lastRenderedPageBreak/><w:t>Rent is </w:t></w:r><w:del><w:r><w:delText>900</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>950.</w:t></w:r></w:ins><w:r><w:rPr><w:vanish/></w:rPr><w:t>Hidden.</w:t></w:r>",
    ]

    def build(document):
        for runs in paragraphs:
            document.element.body.sectPr.addprevious(parse_xml(f"<w:p {nsdecls('w')}>{runs}</w:p>"))

    assert pages("a.docx", word(build=build)) == ["The roof is sound unless it rains.", "Two.", "Rent is 950."]


def fussy():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("word/document.xml", b"<p/>" * 2_000_000)
    return out.getvalue()


def swollen(lying=False):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("[Content_Types].xml", b" " * 60_000_000)
    return out.getvalue().replace(struct.pack("<I", 60_000_000), struct.pack("<I", 9)) if lying else out.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("scan.pdf", lambda: typeset([], []), "If it is a scan"),
        ("locked.pdf", lambda: pdf(["Secret"], encrypt="password"), "protected by a password"),
        ("cut.pdf", lambda: pdf([LONG])[:400], "PDF is broken"),
        ("long.pdf", lambda: typeset(*[["Words"]] * 201), "201 pages, and the limit is 200"),
        ("long.txt", lambda: b"Words\f" * 201, "201 pages"),
        (
            "long.docx",
            lambda: word(build=lambda d: [d.add_page_break() for _ in range(201)] + [d.add_heading("x")]),
            "202",
        ),
        ("wordy.txt", lambda: b"word " * 200_001, "over 1,000,000 characters"),
        ("large.pdf", lambda: b" " * (LARGEST_FILE + 1), "limit of 10 MB"),
        ("bomb.docx", swollen, "unpacks to more than"),
        ("liar.docx", lambda: swollen(lying=True), "Word file is broken"),
        ("fussy.docx", fussy, "too intricate"),
        ("cut.docx", lambda: word("Words")[:900], "Word file is broken"),
        ("locked.docx", lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "protected by a password"),
        ("old.doc", lambda: b"\xd0\xcf\x11\xe0", "Save it as .docx"),
        ("sums.xlsx", lambda: b"PK", "type of file cannot be read"),
        ("picture.txt", lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not text"),
        ("empty.md", lambda: b"", "no text"),
        ("blank.docx", word, "no text"),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value else "",
)
def test_a_file_that_cannot_be_read_says_why(name, make, cause):
    with pytest.raises(BadInput, match=cause):
        attachment(name, make())


def test_a_pdf_that_takes_too_long_is_given_up(monkeypatch):
    monkeypatch.setattr(pdf_reading, "MOST_SECONDS", 0.001)
    with pytest.raises(BadInput, match="could not be read in"):
        attachment("slow.pdf", pdf([LONG]))


def test_a_path_that_is_no_file_says_so(tmp_path):
    with pytest.raises(BadInput, match="No such file"):
        attachment_at(tmp_path / "lease.pdf")
