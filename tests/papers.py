"""Makes PDF and Word files, laid out by real libraries."""

import io

import docx
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate


def pdf(*pages, **options):
    """Each page is a list of paragraphs, which wrap, and run on if they must. Every page has a footer."""
    styles, story, out = getSampleStyleSheet(), [], io.BytesIO()
    for page in pages:
        for text in page:
            story.append(Paragraph(text.removeprefix("# "), styles["Heading2" if text[0] == "#" else "BodyText"]))
        story.append(PageBreak())

    def footer(canvas, document):
        canvas.setFont("Helvetica", 8)
        canvas.drawString(72, 40, f"Page {document.page}")

    SimpleDocTemplate(out, **options).build(story[:-1], onFirstPage=footer, onLaterPages=footer)
    return out.getvalue()


def typeset(*pages):
    """Each page is a list of lines, broken exactly where they are. A page with none has only a picture."""
    out = io.BytesIO()
    canvas = Canvas(out)
    for lines in pages:
        canvas.rect(20, 20, 30, 30, fill=True)
        for number, line in enumerate(lines):
            canvas.drawString(72, 750 - 14 * number, line)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def word(*paragraphs, build=None):
    document, out = docx.Document(), io.BytesIO()
    for text in paragraphs:
        document.add_paragraph(text)
    if build:
        build(document)
    document.save(out)
    return out.getvalue()
