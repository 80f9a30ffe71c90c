import json

from playwright.sync_api import expect

from tests.running_service import started

EMOJI = "👩‍👩‍👧🎉 Barack Obama lands in Berlin with zorblat corp"
HEBREW = "נסענו אל Berlin בשבוע שעבר"
HOSTILE = "<img src=x onerror=alert(1)> we love <b>Paris</b>"
expect.set_options(timeout=30_000)


def test_trying(page, client):
    page.goto(str(client.base_url))
    page.fill("#posts", "\n".join([EMOJI, HEBREW, HOSTILE]))
    expect(page.locator("#results .post")).to_have_text([EMOJI, HEBREW, HOSTILE])
    marks = page.locator(".compared").first.locator(".mention")
    assert marks.all_text_contents()[:2] == ["Barack Obama", "Berlin"]
    assert marks.first.get_attribute("data-type") == "PER"
    assert page.locator("#results .post").nth(1).evaluate("each => getComputedStyle(each).direction") == "rtl"
    assert page.locator("#results img, #results b").count() == 0
    marks.first.press("Enter")
    expect(page.locator(".card")).to_contain_text("President", ignore_case=True)
    assert page.get_by_role("link", name="Wikidata").get_attribute("href").endswith("/Q76")

    page.fill("#posts", "I moved to Liverpool")
    page.get_by_label("prior").check()
    expect(page.locator(".compared h2")).to_have_text(["joint", "prior"])
    expect(page.locator(".differs")).to_have_text(["Liverpool → Liverpool", "Liverpool → Liverpool F.C."])
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_labelling_by_keyboard_survives_a_kill(page, twite, tmp_path):
    (tmp_path / "posts.txt").write_text("\n".join([EMOJI, HOSTILE, HEBREW, "never reviewed"]))
    command = ("label", "posts.txt", "-o", "gold.jsonl")

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    def answer(question, text, choice=None):
        expect(page.locator("#question")).to_contain_text(question)
        page.fill("#answer", text)
        if choice:
            expect(page.locator("#choices .chosen")).to_contain_text(choice)
        press("Enter")

    with started(*command, cwd=tmp_path) as client:
        page.goto(str(client.base_url))
        marks, where = page.locator("#post .mention"), page.locator("#where")
        expect(marks.first).to_have_text("Barack Obama")
        press("]", "4", "ArrowDown", "s")
        answer("Which entity", "paris, tex", "Paris, Texas")
        expect(page.locator("#mentions .chosen")).to_contain_text("Berlin → Paris, Texas")
        press("a")
        answer("Type the name", "ZORBLAT")
        expect(page.locator("#question")).to_contain_text("Which entity")
        press("Escape", ".", "3", "u")
        expect(marks).to_have_text(["Obama", "Berlin", "zorblat corp"])
        press("Enter", "d")
        expect(where).to_have_text("Post 3 of 4 · 1 accepted · 1 dropped")
        press("Enter", "z")
        expect(page.locator("#saved")).to_have_text("Undone")
        expect(where).to_have_text("Post 3 of 4 · 1 accepted · 1 dropped")
        page.locator("#post").evaluate(
            "post => getSelection().setBaseAndExtent(post.firstChild, 0, post.firstChild, 6)"
        )
        press("a")
        expect(page.locator("#answer")).to_have_value("נסענו")
        client.process.kill()

    with started(*command, cwd=tmp_path) as client:
        page.goto(str(client.base_url))
        expect(where).to_have_text("Post 3 of 4 · 1 accepted · 1 dropped")
        expect(marks.first).to_have_text("נסענו")
        press("ArrowLeft")
        expect(page.locator("#post")).to_have_text(HOSTILE)
        assert page.locator("#post img, #post b").count() == 0
        stale = {"seen": client.get("/label/posts/3").json()["seen"], "status": "open", "mentions": []}
        assert [client.put("/label/posts/3", json=stale).status_code for _ in range(2)] == [200, 409]
        assert "another `twite label`" in twite(*command).stderr

    gold = json.loads((tmp_path / "gold.jsonl").read_text())
    found = [(EMOJI[each["start"] : each["end"]], each["type"], each["title"]) for each in gold["mentions"]]
    assert found == [
        ("Obama", "MISC", "Barack Obama"),
        ("Berlin", "LOC", "Paris, Texas"),
        ("zorblat corp", "ORG", None),
    ]
    assert json.loads(twite("eval", "gold.jsonl").stdout)["links"]["wanted"] == 2
