"""Polite, patient HTTP: one connection at a time, retries, and downloads that resume."""

import hashlib
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar
from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass

import truststore
import urllib3
from urllib3 import BaseHTTPResponse, Retry
from urllib3.exceptions import HTTPError, InvalidHeader, MaxRetryError, ProtocolError

from twite.base.release import __version__
from twite.errors import TwiteError, UsageError

_TIMEOUT_SECONDS, _QUERY_SECONDS = 60, 600
_LARGEST_LISTING = 32 << 20
# Waits double from 1 second up to 5 minutes: half a minute in all, or 18 minutes if told to slow down.
_RETRIES, _RETRIES_WHEN_THROTTLED, _LONGEST_BACKOFF, _LONGEST_WAIT = 5, 11, 300, 3600
_TRY_AGAIN = (408, 429, 500, 502, 503, 504)
Result = TypeVar("Result")


class RemoteFile(NamedTuple):
    """`size` is 0 if it is not known."""

    url: str
    name: str
    size: int = 0
    algorithm: str | None = None
    checksum: str = ""


class FetchError(TwiteError):
    def __init__(self, url: str, reason: object, status: int | None = None) -> None:
        advice = "run the same command later to go on from here"
        if status == 403:
            advice = "the server may want to know who is asking, so pass --contact with your mail address"
        super().__init__(f"cannot fetch {url.partition('?')[0]} ({reason}); {advice}")
        self.reason, self.status = reason, status


def checked_address(address: str, option: str) -> str:
    with suppress(ValueError):
        parsed = urllib3.util.parse_url(address)
        if (
            parsed.scheme in ("http", "https")
            and parsed.host
            and address.isprintable()
            and " " not in address
        ):
            return address
    raise UsageError(f"{option} takes an address that starts with https:// or http://, unlike {address!r}")


class Fetcher:
    def __init__(self, contact: str | None = None, report: Callable[[str], None] = lambda _: None) -> None:
        if contact and not (contact.isascii() and contact.isprintable()):
            raise UsageError("the contact must be a mail or web address, in ASCII")
        self.contact = contact
        # The form that Wikimedia's User-Agent policy asks for.
        about = "; ".join(filter(None, [contact, "bot that fetches dumps for an entity linker"]))
        self._agent = f"Twite/{__version__} ({about})"
        self._retries = _reported_retries(report)

    def text(self, url: str) -> str | None:
        """A listing or status file, or `None` if there is none."""

        def read() -> str | None:
            with self._open(url, may_lack=True) as response:
                content = response.read(_LARGEST_LISTING)
                return None if response.status == 404 else content.decode(errors="replace")

        return self._patiently(url, read)

    def size(self, url: str) -> int | None:
        """`None` if there is no such file."""
        with self._patiently(url, lambda: self._open(url, "HEAD", may_lack=True)) as response:
            size = response.headers.get("Content-Length", "")
            return None if response.status == 404 else int(size) if size.isdecimal() else 0

    def save_answer(self, url: str, media_type: str, target: Path, largest: int) -> None:
        """A query is costly to its server and cannot resume, so it is repeated only once."""
        try:
            retries, accept = self._retries.new(total=1), {"Accept": media_type}
            with (
                self._open(url, "GET", accept, retries, _QUERY_SECONDS) as response,
                target.open("wb") as out,
            ):
                while block := response.read1(1 << 20):
                    if out.tell() + out.write(block) > largest:
                        raise ProtocolError(f"the answer is larger than the limit of {largest >> 20} MB")
        except HTTPError as error:
            raise FetchError(url, getattr(error, "reason", error)) from error

    def download(self, file: RemoteFile, folder: Path, advance: Callable[[int], object]) -> Path:
        """The file gets its name only once its checksum is right. `advance` hears of each change in size."""
        target, partial = folder / file.name, folder / f"{file.name}.part"
        if target.exists():
            return target
        partial.touch()
        # A second pass from nothing mends a file whose start was bad.
        for _ in range(2):
            self._patiently(
                file.url, lambda: self._continue(file, partial, advance), lambda: partial.stat().st_size
            )
            with partial.open("rb") as content:
                found = hashlib.file_digest(content, file.algorithm).hexdigest() if file.algorithm else ""
            if found == file.checksum.lower():
                return partial.replace(target)
            advance(-partial.stat().st_size)
            partial.write_bytes(b"")
        partial.unlink()
        raise TwiteError(f"{file.url} does not match its {file.algorithm} checksum, twice")

    def _continue(self, file: RemoteFile, partial: Path, advance: Callable[[int], object]) -> None:
        have = partial.stat().st_size
        if have >= file.size > 0:
            return
        with (
            self._open(file.url, headers={"Range": f"bytes={have}-"} if have else {}) as response,
            partial.open("ab") as out,
        ):
            if not response.headers.get("Content-Range", "").startswith(f"bytes {have}-"):
                # The server ignored the range, and is sending the whole file.
                out.truncate(0)
                advance(-have)
            while block := response.read1(1 << 20, decode_content=False):
                out.write(block)
                advance(len(block))
        if partial.stat().st_size < file.size:
            raise ProtocolError("the connection closed early")

    def _open(
        self,
        url: str,
        method: str = "GET",
        headers: dict[str, str] | None = None,
        retries: Retry | None = None,
        timeout: float = _TIMEOUT_SECONDS,
        *,
        may_lack: bool = False,
    ) -> BaseHTTPResponse:
        response = _pool(url).request(
            method,
            url,
            headers={"User-Agent": self._agent, **(headers or {})},
            retries=retries or self._retries,
            timeout=urllib3.Timeout(connect=_TIMEOUT_SECONDS, read=timeout),
            preload_content=False,
        )
        if response.status >= 400 and not (may_lack and response.status == 404):
            response.close()
            raise FetchError(url, f"HTTP {response.status}", response.status)
        return response

    def _patiently(
        self, url: str, attempt: Callable[[], Result], progress: Callable[[], int] = lambda: 0
    ) -> Result:
        """urllib3 retries a request, but not a reply that breaks off. Those go on while they get further."""
        retries, farthest = self._retries, progress()
        try:
            while True:
                try:
                    return attempt()
                except MaxRetryError:
                    raise
                except HTTPError as error:
                    if progress() > farthest:
                        retries, farthest = self._retries, progress()
                    retries = retries.increment("GET", url, error=error)
                    retries.sleep()
        except MaxRetryError as error:
            raise FetchError(url, error.reason) from error


def _reported_retries(report: Callable[[str], None]) -> Retry:
    class Reported(Retry):
        def is_exhausted(self) -> bool:
            failures = [each for each in self.history if each.status != 429 and not each.redirect_location]
            return super().is_exhausted() or len(failures) > _RETRIES

        def sleep(self, response: BaseHTTPResponse | None = None) -> None:
            wait, last = max(self.get_backoff_time(), 1), self.history[-1]
            with suppress(InvalidHeader):
                wait = min(max(wait, (response and self.get_retry_after(response)) or 0), _LONGEST_WAIT)
            what = (last.url or "").partition("?")[0]
            report(f"{what}: {last.error or f'HTTP {last.status}'}; trying again in {wait:.0f} s")
            time.sleep(wait)

    return Reported(
        _RETRIES_WHEN_THROTTLED, backoff_factor=1, backoff_max=_LONGEST_BACKOFF, status_forcelist=_TRY_AGAIN
    )


def _pool(url: str) -> urllib3.PoolManager:
    # The system's certificates, since Python from python.org has none of its own on macOS.
    context, target = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT), urllib3.util.parse_url(url)
    proxy = getproxies().get(target.scheme or "")
    if not proxy or proxy_bypass(target.netloc or ""):
        return urllib3.PoolManager(ssl_context=context)
    via = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
    login = urllib3.make_headers(proxy_basic_auth=via.auth and unquote(via.auth))
    return urllib3.ProxyManager(via.url, proxy_headers=login, ssl_context=context)
