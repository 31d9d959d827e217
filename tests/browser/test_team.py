from playwright.sync_api import expect

from tests.team import OPENING, PASSWORD, Team


def test_signing_in_being_told_of_review_and_signing_out(visit, tmp_path):
    with Team(tmp_path, f"sqlite:///{tmp_path}/cases.db") as team:
        team.people.add("rae", PASSWORD, "reviewer")
        person = visit(team.serve())
        page = person.page

        def sign_in(password):
            page.get_by_label("Name").fill("founder")
            page.locator("#password").fill(password)
            page.get_by_role("button", name="Sign in").click()

        page.goto(person.server.url)
        sign_in("not the password")
        expect(page.locator("form").get_by_role("alert")).to_contain_text("That name and password do not match.")
        expect(page.get_by_text("401")).to_be_hidden()
        sign_in(PASSWORD)
        expect(person.part("reviewers")).to_contain_text("rae can read every case")
        expect(page.locator("#starters button").first).to_be_enabled()
        person.say(OPENING)
        expect(person.part("foot")).to_contain_text("Your words stay on your team's server.")
        expect(person.part("reviewers")).to_be_visible()
        expect(page.locator("[data-command=choose-model]:visible")).to_have_count(0)
        person.check_accessibility()
        person.reload()
        page.locator("#user-nav-button").click()
        page.get_by_role("menuitem", name="Sign out").click()
        expect(page.get_by_role("heading", name="Sign in to Confidence Engine")).to_be_visible()
        assert page.request.get(f"{person.server.url}/api/cases").status == 401
