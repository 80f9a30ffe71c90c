import json
import re

import pytest
from playwright.sync_api import expect

from tests.browsers import BROWSERS
from tests.running_service import started

NAMES = ["Barack Obama", "Berlin", "Microsoft"]
POSTS = [f"Barack Obama visits Berlin with Microsoft on day {number}" for number in range(1, 61)]


@pytest.fixture(scope="module", params=BROWSERS)
def browser_name(request):
    return request.param


class Tab:
    def __init__(self, page, address):
        self.page, self.problem, self.marks = page, page.locator("#problem"), page.locator("#post .mention")
        page.goto(address)
        expect(page.locator("#where")).to_contain_text("Post")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def hold(self, key, times):
        for _ in range(times):
            self.page.keyboard.down(key)
        self.page.keyboard.up(key)

    def decide(self, key, then):
        """After reading the post."""
        self.page.wait_for_timeout(400)
        self.press(key)
        self.shows(*then)

    def shows(self, post, accepted=0, dropped=0):
        where = rf"Post {post} of \d+ · {accepted} accepted · {dropped} dropped"
        expect(self.page.locator("#where")).to_have_text(re.compile(where))
        expect(self.page.locator("#post-box")).to_have_attribute("aria-busy", "false")

    def says(self, note):
        expect(self.page.locator("#saved")).to_contain_text(note)

    def button(self, label):
        return self.page.locator("#actions button", has_text=label)

    def answer(self, text, choice=None):
        self.page.fill("#answer", text)
        if choice:
            expect(self.page.locator("#choices .chosen")).to_contain_text(choice)
        self.press("Enter")

    def select(self, text):
        self.page.locator("#post").evaluate(
            """(post, text) => {
                const walker = document.createTreeWalker(post, NodeFilter.SHOW_TEXT), places = [];
                while (walker.nextNode()) for (let at = 0; at < walker.currentNode.length; at++) places.push([walker.currentNode, at]);
                const start = post.textContent.indexOf(text), [node, at] = places[start + text.length - 1];
                getSelection().setBaseAndExtent(...places[start], node, at + 1);
            }""",  # noqa: E501
            text,
        )


@pytest.fixture
def session(labelling):
    return labelling(POSTS)


@pytest.fixture
def tab(page, service, session):
    opened = Tab(page, service.address)
    expect(opened.marks).to_have_text(NAMES)
    return opened


def accepted(gold):
    return [json.loads(line)["id"] for line in gold.read_text().splitlines()]


def saved(session, place=0):
    return [
        (POSTS[place][each.start : each.end], each.type, each.title) for each in session.review(place).spans()
    ]


def test_a_held_enter_presses_a_button_once_and_undo_can_be_redone(tab, gold):
    tab.decide("Enter", then=(2, 1))
    tab.page.wait_for_timeout(400)
    tab.button("Accept").focus()
    tab.page.keyboard.down("Enter")
    tab.shows(3, 2)
    tab.page.wait_for_timeout(400)
    tab.hold("Enter", 5)
    tab.button("Undo").focus()
    tab.page.keyboard.down("Enter")
    tab.shows(2, 1)
    tab.hold("Enter", 5)
    tab.press("y")
    tab.says("Redone")
    assert accepted(gold) == ["1", "2"]


def test_enter_accepts_the_post_on_screen_and_not_one_on_its_way(tab, service, gold):
    tab.press("ArrowRight")
    tab.shows(2)
    service.held = "GET /label"
    tab.hold("ArrowRight", 8)
    tab.press("Enter")
    tab.says("Post 2 accepted")
    service.held = None
    tab.shows(3, 1)
    assert accepted(gold) == ["2"]


def test_a_double_press_decides_one_post_and_removes_one_name(tab, session):
    # Timed in the page, since the test's own steps may be slow.
    twice = """async (button) => {
        button.click();
        await new Promise((done) => setTimeout(done, 120));
        button.click();
    }"""
    for label, outcome in (("Accept", (2, 1)), ("Drop post", (3, 1, 1)), ("Not a name", (3, 1, 1))):
        tab.button(label).evaluate(twice)
        tab.shows(*outcome)
        tab.page.wait_for_timeout(400)
    expect(tab.marks).to_have_text(NAMES[1:])
    assert (session.progress().accepted, session.progress().dropped) == (1, 1)


def test_each_tab_undoes_its_own_decision_and_cannot_overwrite_the_other(tab, new_page, service, gold):
    tab.decide("Enter", then=(2, 1))
    other = Tab(new_page(), service.address)
    other.decide("Enter", then=(3, 2))
    tab.page.bring_to_front()
    tab.press("d")
    expect(tab.problem).to_contain_text("not saved: the post has been changed elsewhere")
    tab.shows(2, 2)
    tab.page.reload()
    tab.shows(3, 2)
    tab.press("z")
    tab.shows(1, 1)
    assert accepted(gold) == ["2"]


def test_a_search_applies_to_the_name_that_opened_it_and_keeps_a_chosen_type(tab, session):
    tab.press("4", "s")
    expect(tab.page.locator('#actions button[aria-disabled="false"]')).to_have_count(0)
    tab.marks.nth(1).click()
    tab.answer("q90", "Paris")
    expect(tab.page.locator("#mentions .chosen")).to_contain_text("Paris")
    tab.press("ArrowUp", "s")
    tab.answer("en.wikipedia.org/wiki/London", "London")
    expect(tab.page.locator("#mentions .chosen")).to_contain_text("London")
    tab.says("Saved")
    assert saved(session) == [
        ("Barack Obama", "MISC", "Paris"),
        ("Berlin", "LOC", "Berlin"),
        ("Microsoft", "LOC", "London"),
    ]


def test_edit_span_changes_the_name_under_the_selection_or_refuses(tab, session):
    for text, refusal in (("Obama visits Berlin", "several names"), ("visits", "no name")):
        tab.select(text)
        tab.press("e")
        expect(tab.problem).to_contain_text(refusal)
    tab.select("Berlin with")
    tab.press("e")
    tab.says("Saved")
    expect(tab.problem).to_be_hidden()
    assert saved(session)[:2] == [("Barack Obama", "PER", "Barack Obama"), ("Berlin with", "LOC", "Berlin")]


def test_a_covered_neighbour_comes_back_even_after_a_reload(tab, session):
    tab.press(".", ".")
    expect(tab.marks).to_have_text(["Barack Obama visits Berlin", "Microsoft"])
    tab.says("Saved")
    tab.page.reload()
    tab.shows(1)
    tab.press(",", ",")
    expect(tab.marks).to_have_text(NAMES)
    tab.says("Saved")
    assert saved(session)[1] == ("Berlin", "LOC", "Berlin")


def test_escape_and_the_browsers_shortcuts_change_nothing(tab, session):
    for text in ("Berlin", "visits Berlin"):
        tab.select(text)
        tab.press("a")
        expect(tab.page.locator("#answer")).to_have_value(text)
        tab.press("Escape")
    is_left_to_the_browser = """(init) => document.body.dispatchEvent(
        new KeyboardEvent("keydown", {...init, bubbles: true, cancelable: true}))"""
    for key in ("d", "1", "ArrowLeft"):
        for modifier in ("altKey", "ctrlKey", "metaKey"):
            assert tab.page.evaluate(is_left_to_the_browser, {"key": key, modifier: True})
    tab.press("z")
    tab.says("Nothing to undo")
    assert session.review(0).mentions is None


def test_accepting_goes_on_to_the_next_unreviewed_post(tab, gold):
    tab.press("ArrowRight")
    tab.shows(2)
    tab.decide("d", then=(3, 0, 1))
    tab.decide("d", then=(4, 0, 2))
    tab.page.reload()
    tab.shows(1, 0, 2)
    tab.decide("Enter", then=(4, 1, 2))
    tab.decide("Enter", then=(5, 2, 2))
    assert accepted(gold) == ["1", "4"]


def test_enter_after_a_failed_search_links_nothing(tab, service, session):
    tab.press("s")
    tab.page.fill("#answer", "London")
    expect(tab.page.locator("#choices .chosen")).to_contain_text("London")
    service.broken = "GET /search"
    tab.page.fill("#answer", "Paris")
    expect(tab.problem).to_contain_text("The search failed")
    tab.press("Enter", "Escape", "z")
    tab.says("Nothing to undo")
    assert session.review(0).mentions is None


def test_errors_stay_until_resolved_and_tell_the_truth(tab, service, gold):
    service.broken = "GET /label/posts"
    tab.decide("Enter", then=(1, 1))
    tab.says("Post 1 accepted, and saved")
    tab.press("ArrowDown")
    expect(tab.problem).to_contain_text("Post 2 could not be opened")
    service.broken = None
    tab.problem.get_by_role("button").click()
    tab.shows(2, 1)
    expect(tab.problem).to_be_hidden()

    service.unanswered, service.broken = "PUT", "GET /label"
    tab.decide("Enter", then=(2, 1))
    expect(tab.problem).to_contain_text("may not have been saved")
    service.unanswered = service.broken = None
    tab.problem.get_by_role("button").click()
    expect(tab.problem).to_contain_text("sending was saved")
    tab.shows(2, 2)

    service.held = service.broken = "PUT"
    tab.press("x", "4")
    service.held = None
    expect(tab.problem).to_contain_text("was not saved")
    expect(tab.marks).to_have_text(NAMES)
    assert accepted(gold) == ["1", "2"]


def test_gold_that_is_edited_by_hand(tab, gold):
    tab.decide("Enter", then=(2, 1))
    record = json.loads(gold.read_text())
    line = json.dumps(record | {"mentions": record["mentions"][:0:-1]}) + "\n"
    gold.write_text(line + '{"text": \n')
    tab.page.reload()
    expect(tab.problem).to_contain_text("gold.jsonl, line 2")
    tab.decide("Enter", then=(2, 1))
    expect(tab.problem).to_contain_text("not saved")
    gold.write_text(line)
    tab.press("ArrowLeft")
    expect(tab.marks).to_have_text(NAMES[1:])
    expect(tab.page.locator("#post")).to_have_text(POSTS[0])
    expect(tab.problem).not_to_contain_text("line 2")


@pytest.mark.parametrize("width", [1280, 360])
def test_buttons_keep_still_and_are_easy_to_tap(page, service, labelling, width):
    labelling(["hello", "Berlin, London and Paris. " * 40])
    page.set_viewport_size({"width": width, "height": 700})
    tab = Tab(page, service.address)

    def boxes():
        return page.locator("#actions button").evaluate_all(
            "all => all.map(each => each.getBoundingClientRect().toJSON())"
        )

    before = boxes()
    tab.decide("Enter", then=(2, 1))
    tab.select("and")
    tab.press("e")
    expect(tab.problem).to_be_visible()
    assert boxes() == before
    assert all(
        min(box["width"], box["height"]) >= 44 and box["right"] <= width and box["bottom"] <= 700
        for box in before
    )
    drop, accept = (tab.button(label).bounding_box() for label in ("Drop post", "Accept"))
    assert accept["x"] - drop["x"] > 4 * drop["width"]


@pytest.mark.parametrize("browser_name", ["chromium"], indirect=True, scope="module")
def test_the_command_keeps_all_through_a_kill(page, tmp_path):
    texts = [
        "👩‍👩‍👧🎉 Barack Obama lands in Berlin with some tiny shop",
        "<img src=x onerror=alert(1)> we love <b>Paris</b>",
        "נסענו אל Berlin בשבוע שעבר",
    ]
    (tmp_path / "posts.txt").write_text("\n".join(texts))
    command = ("label", "posts.txt", "-o", "gold.jsonl")
    with started(*command, cwd=tmp_path) as client:
        tab = Tab(page, str(client.base_url))
        tab.press("]", "4", "a")
        tab.answer("TINY")
        expect(page.locator("#question")).to_contain_text("Which entity")
        tab.press("Escape", ".", "3", "u")
        expect(tab.marks).to_have_text(["Obama", "Berlin", "tiny shop"])
        tab.decide("Enter", then=(2, 1))
        expect(page.locator("#post")).to_have_text(texts[1])
        assert page.locator("#post img, #post b").count() == 0
        tab.decide("d", then=(3, 1, 1))
        client.process.kill()
        tab.press("ArrowLeft")
        expect(tab.problem).to_contain_text("does not answer")

    with started(*command, cwd=tmp_path) as client:
        tab = Tab(page, str(client.base_url))
        tab.shows(3, 1, 1)
        tab.press("z")
        tab.shows(2, 1)

    mentions = json.loads((tmp_path / "gold.jsonl").read_text())["mentions"]
    assert [(texts[0][each["start"] : each["end"]], each["type"], each["title"]) for each in mentions] == [
        ("Obama", "MISC", "Barack Obama"),
        ("Berlin", "LOC", "Berlin"),
        ("tiny shop", "ORG", None),
    ]
