"""Files on a team's server: the upload button, and cases passed from one person to another."""

import uuid

from tests.agent.team.test_doors import ann, bob, server, team  # noqa: F401
from tests.samples.make import EXPORT
from tests.team import OPENING

NOTES = {"file": ("notes.txt", b"The rent is 900 a month.")}


def send(tab, *files):
    message = {"id": str(uuid.uuid4()), "name": "You", "type": "user_message", "createdAt": "", "output": ""}
    tab.emit("client_message", {"message": message, "fileReferences": files})


def test_a_file_alone_waits_for_the_case_and_is_only_its_sender_s(ann, bob):
    hers, his = ann.tab(), bob.tab()
    address = f"/project/file?session_id={hers.session}"
    assert bob.page.post(address, files=NOTES).status_code == 404
    file = ann.page.post(address, files=NOTES).json()
    send(his, file)
    assert "did not arrive" in his.wait_for("refusal")

    send(hers, file)
    assert "notes" in hers.wait_for("Tell me what you are deciding")
    assert ann.api.get("/api/cases").json()["total"] == 0
    case_id = hers.open_case()
    hers.wait_for("page 1")
    steps = [turn["step"] for turn in ann.api.get(f"/api/cases/{case_id}/turns").json()["items"]]
    assert steps == [{"say": OPENING}, {"attach": "notes.txt", "pages": []}]


def test_each_importer_gets_a_case_of_their_own(ann, bob):
    hers, his = (each.api.post("/api/cases/import", content=EXPORT.read_bytes()).json()["id"] for each in (ann, bob))
    saved = ann.page.get(f"/api/cases/{hers}/export?format=json").text
    assert hers != his and bob.page.get(f"/api/cases/{his}/export?format=json").text == saved.replace(hers, his)
    assert bob.page.get(f"/api/cases/{hers}/export?format=html").status_code == 404
