"""One person's hands in several places at once."""

from playwright.sync_api import expect


def test_a_double_click_is_one_turn(model, person, server):
    person.resume("The rent is going up.")
    model.reply.hold("spans")
    person.send("Perhaps 40 vans.")
    expect(person.part("working")).to_be_visible()
    person.part("undo").dblclick()
    model.reply.release()
    expect(person.replies).to_have_count(4)
    person.say("No idea.")
    turns = server.client.get(f"/api/cases/{person.case_id}/turns").json()["items"]
    assert [turn["step"].get("do") for turn in turns] == [None, None, None, "undo", None]


def test_two_tabs_show_what_the_api_and_each_other_said(visit, person, server):
    person.resume()
    other = visit(server)
    other.page.request.get(server.link, max_redirects=0)
    other.page.goto(person.page.url)
    expect(other.replies).to_have_count(1)
    server.take(person.case_id, "Perhaps 40 vans.")
    expect(person.replies).to_have_count(2)
    expect(other.replies).to_have_count(2)
    other.say("No idea.")
    for each in (person, other):
        expect(each.said).to_contain_text(["Should we move", "Perhaps 40 vans.", "No idea."])
        expect(each.replies).to_have_count(3)
