"""A few linked posts, with counts that are easy to work out."""

import json

ENTITIES = {
    "JFK": {
        "type": "LOC",
        "kind": "airport",
        "qid": "Q8685",
        "title": "Kennedy Airport",
        "lat": 40.64,
        "lon": -73.78,
    },
    "Texas": {"type": "LOC", "kind": "state", "qid": "Q1439", "title": "Texas", "lat": 31.0, "lon": -100.0},
    "Tijuana": {"type": "LOC", "kind": "city", "qid": "Q124739", "title": None, "lat": 32.51, "lon": -117.04},
    "@delta": {"type": "ORG", "kind": "airline", "qid": None, "title": "=Delta"},
    "Zork": {"type": "MISC", "qid": None, "title": None, "confidence": 0},
}


def post(id_, text, author=None, created_at=None, **kept):
    mentions, at = [], 0
    for word in text.split(" "):
        if word in ENTITIES:
            form = "name" if word[0] != "@" else "handle" if at else "reply"
            mentions.append(
                {
                    "start": at,
                    "end": at + len(word),
                    "text": word,
                    "url": None,
                    "confidence": 0.9,
                    "form": form,
                }
                | ENTITIES[word]
            )
        at += len(word) + 1
    return {"id": id_, "text": text, "mentions": mentions, "author": author, "created_at": created_at, **kept}


POSTS = [
    post("1", "@delta JFK again JFK", "ann", "2015-02-23T23:30:00-08:00", mood="bad", likes=10),
    post("2", "JFK and @delta and Zork", "bo", "2015-02-24T08:00:00Z", mood="bad", likes=9),
    post("3", "nothing here", "ann", "2015-02-24T09:00:00Z", mood="bad", likes=0),
    post("4", "Texas to Tijuana", None, None, mood="it's good", likes=None),
    post("4", "Texas to Tijuana", None, None, mood="it's good", likes=None),
    post("5", "RT @bo: JFK and @delta and Zork", "cy", "2015-03-01T08:00:00Z", mood=None, likes=0),
]


def write(path, posts=POSTS):
    path.write_text("".join(json.dumps(each) + "\n" for each in posts))
    return path


def marked(id_, text, *mentions, **kept):
    """A post with these mentions: each a spelling, its title or None, and perhaps further fields."""
    spans = []
    for spelling, title, *more in mentions:
        start = text.index(spelling)
        span = {"start": start, "end": start + len(spelling), "text": spelling, "title": title, "type": "PER"}
        spans.append(span | {"form": "name", "confidence": 0.9 if title else 0} | dict(*more))
    return {"id": str(id_), "text": text, "mentions": spans, **kept}
