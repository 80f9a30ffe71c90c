"""Plain text from the HTML and the escapes that platforms write."""

import re
from collections.abc import Iterable
from html.parser import HTMLParser
from typing import Any
from urllib.parse import urlsplit

from twite.reading.platforms.raw import first

_BLOCKS = ("p", "blockquote", "pre", "ul", "ol", "h1", "h2", "h3")


class _PlainText(HTMLParser):
    """A mention shows only "@ada", so its server is added: any other Ada is someone else."""

    def __init__(self, mentioned: Iterable[Any]) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._accounts = {
            str(first(each, "url", "href")): str(first(each, "acct", "name")) for each in mentioned
        }
        self._address, self._link_starts = "", 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("br", "li"):
            self.parts.append("\n")
        elif tag == "a":
            self._address, self._link_starts = dict(attrs).get("href") or "", len(self.parts)

    def handle_endtag(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.parts.append("\n\n")
        elif tag == "a" and self._address:
            if re.fullmatch(r"@[\w.-]+", "".join(self.parts[self._link_starts :])):
                server = self._accounts.get(self._address, "").lstrip("@").partition("@")[2]
                self.parts.append(f"@{server or urlsplit(self._address).netloc}".removesuffix("@"))
            self._address = ""

    def handle_data(self, data: str) -> None:
        self.parts.append(data)


def plain_text(html: Any, mentioned: Iterable[Any] = ()) -> Any:
    if not isinstance(html, str):
        return html
    parser = _PlainText(mentioned)
    try:
        parser.feed(html)
        parser.close()
    except AssertionError as error:  # how the parser refuses a broken declaration
        raise ValueError(f"the content is not HTML ({error})") from error
    return "".join(parser.parts).strip()


def unescaped(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
