import pytest
from playwright.sync_api import expect

from tests.browsers import BROWSERS

EMOJI = "👩‍👩‍👧🎉 Barack Obama lands in Berlin"
ARABIC = "خبر: Microsoft buys Google"
HOSTILE = "<img src=x onerror=alert(1)> we love <b>Paris</b>"


@pytest.fixture(scope="module", params=BROWSERS)
def browser_name(request):
    return request.param


def link(page, *texts):
    page.fill("#posts", "\n".join(texts))
    expect(page.locator("#results .post")).to_have_text(list(texts))
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")


def test_posts_stay_text_in_their_own_order_and_methods_are_compared(page, service):
    page.goto(service.address)
    link(page, EMOJI, ARABIC, HOSTILE)
    assert page.locator("#results img, #results b").count() == 0
    first, second = (page.locator(".compared").nth(row).locator(".mention") for row in (0, 1))
    expect(first).to_have_text(["Barack Obama", "Berlin"])
    microsoft, google = (second.filter(has_text=name).bounding_box()["x"] for name in ("Microsoft", "Google"))
    assert microsoft < google

    expect(page.locator("#bold-key")).to_be_hidden()
    # The commonest sense of a name cannot be right in both.
    link(page, "I moved to Liverpool last year", "Liverpool beat Arsenal 2-0 with a late goal")
    page.get_by_label("prior").check()
    expect(page.locator(".compared h2")).to_have_text(["joint", "prior"] * 2)
    expect(page.locator(".differs").first).to_contain_text("Liverpool → ")
    expect(page.locator("#results li.quiet", has_text="Arsenal")).to_have_count(2)
    expect(page.locator("#bold-key")).to_be_visible()
    page.locator("#results .mention").last.click()
    expect(page.locator(".card")).to_contain_text("method: prior")


def test_a_card_explains_and_works_by_keyboard_on_a_phone(page, service):
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(service.address)
    link(page, EMOJI + " and has a long day" * 15, "and then London")
    mark, card = page.locator("#results .mention").first, page.locator(".card")
    mark.press("Space")
    expect(mark).to_have_attribute("aria-expanded", "true")
    expect(card).to_contain_text("President", ignore_case=True)
    expect(card.locator(".why")).to_contain_text("Linked to Barack Obama")
    expect(card).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.keyboard.press("Tab")
    expect(card.get_by_role("link", name="Wikipedia")).to_be_focused()
    page.keyboard.press("Escape")
    expect(card).to_have_count(0)
    expect(mark).to_be_focused()
    expect(mark).to_have_attribute("aria-expanded", "false")


def test_a_slow_or_stopped_service_is_reported_and_a_late_reply_is_not_drawn(page, service):
    page.goto(service.address)
    link(page, EMOJI)
    problem, results = page.locator("#problem"), page.locator("#results")
    service.broken = "GET /entity"
    page.locator("#results .mention").first.click()
    expect(problem).to_contain_text("The description is missing")

    service.held = "POST /link"
    page.fill("#posts", "Off to Paris")
    expect(page.locator("#working")).to_have_text("Linking…")
    expect(results).to_have_css("opacity", "0.35")
    expect(problem).to_contain_text("has not answered")
    results.evaluate(
        "box => new MutationObserver(() => window.drawn += box.textContent).observe(box, {childList: true})"
    )
    page.fill("#posts", "Off to London")
    service.held = None
    expect(results).to_contain_text("London")
    expect(problem).to_be_hidden()
    assert "Paris" not in page.evaluate("window.drawn")

    page.fill("#posts", "a\n" * 1001)
    expect(problem).to_contain_text("there are 1,001 posts, and the limit is 1,000")


def test_wrong_tokens_are_named_and_the_right_one_keeps_the_posts(page, service):
    service.start(token="open-sesame")
    page.goto(service.address)
    expect(page.locator("#token")).to_be_visible()
    page.fill("#posts", EMOJI)
    for token, message in (("open–sesame", "no token has “–”"), ("open-barley", "That token is wrong. Use")):
        page.fill("#token", token)
        page.press("#token", "Enter")
        expect(page.locator("#problem")).to_contain_text(message)
    page.fill("#token", "open-sesame")
    page.press("#token", "Enter")
    expect(page.locator("#results .post")).to_have_text(EMOJI)
    expect(page.locator("#problem")).to_be_hidden()
