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

WIKIMEDIA = "https://dumps.wikimedia.org"
_TIMEOUT_SECONDS = 60
_LARGEST_LISTING = 32 << 20
Result = TypeVar("Result")


class RemoteFile(NamedTuple):
    path: str
    size: int
    algorithm: str
    checksum: str

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


def _retries(report: Callable[[str], None]) -> Retry:
    class Reported(Retry):
        def sleep(self, response: BaseHTTPResponse | None = None) -> None:
            wait, last = max(self.get_backoff_time(), 1), self.history[-1]
            with suppress(InvalidHeader):
                wait = max(wait, (response and self.get_retry_after(response)) or 0)
            report(f"{last.url}: {last.error or f'HTTP {last.status}'}; trying again in {wait:.0f} s")
            time.sleep(min(wait, 3600))

    return Reported(5, backoff_factor=1, status_forcelist=(408, 429, 500, 502, 503, 504))


class Mirror:
    def __init__(
        self,
        address: str = WIKIMEDIA,
        contact: str | None = None,
        report: Callable[[str], None] = lambda _: None,
    ) -> None:
        if not address.startswith(("https://", "http://")) or not address.isascii() or " " in address:
            raise UsageError(f"a mirror's address starts with https:// or http://, unlike {address!r}")
        if contact and not (contact.isascii() and contact.isprintable()):
            raise UsageError("the contact must be a mail or web address, in ASCII")
        self.address = address.rstrip("/")
        # Wikimedia refuses requests that do not say what makes them.
        purpose = "entity linker, fetching dumps for its knowledge base"
        self._agent = f"Twite/{__version__} ({'; '.join(filter(None, [purpose, contact]))})"
        self._retries = _retries(report)

    def text(self, path: str) -> str | None:
        """A listing or status file, or `None` if the mirror has none."""

        def read() -> str | None:
            with self._open(path, may_lack=True) as response:
                content = response.read(_LARGEST_LISTING)
                return None if response.status == 404 else content.decode(errors="replace")

        return self._patiently(path, read)

    def size(self, path: str) -> int:
        return int(self._patiently(path, lambda: self._open(path, "HEAD")).headers.get("Content-Length", 0))

    def download(self, file: RemoteFile, folder: Path, advance: Callable[[int], object]) -> None:
        """The file gets its name only once its checksum is right. `advance` hears of each change in size."""
        target, partial = folder / file.name, folder / f"{file.name}.part"
        if target.exists():
            return
        partial.touch()
        # A second pass from nothing mends a file whose start was bad.
        for _ in range(2):
            self._patiently(
                file.path, lambda: self._continue(file, partial, advance), lambda: partial.stat().st_size
            )
            with partial.open("rb") as content:
                if hashlib.file_digest(content, file.algorithm).hexdigest() == file.checksum.lower():
                    partial.replace(target)
                    return
            advance(-partial.stat().st_size)
            partial.write_bytes(b"")
        partial.unlink()
        raise TwiteError(
            f"{self.address}/{file.path} does not match its {file.algorithm} checksum, twice; "
            "try another --mirror"
        )

    def _continue(self, file: RemoteFile, partial: Path, advance: Callable[[int], object]) -> None:
        have = partial.stat().st_size
        if have >= file.size > 0:
            return
        with (
            self._open(file.path, headers={"Range": f"bytes={have}-"} if have else {}) as response,
            partial.open("ab") as out,
        ):
            if not response.headers.get("Content-Range", "").startswith(f"bytes {have}-"):
                # The server ignored the range, and is sending the whole file.
                out.truncate(0)
                advance(-have)
            while block := response.read1(1 << 20):
                out.write(block)
                advance(len(block))
        if partial.stat().st_size < file.size:
            raise ProtocolError("the connection closed early")

    def _open(
        self, path: str, method: str = "GET", headers: dict[str, str] | None = None, *, may_lack: bool = False
    ) -> BaseHTTPResponse:
        url, headers = f"{self.address}/{path}", {"User-Agent": self._agent, **(headers or {})}
        response = _pool(url).request(
            method,
            url,
            headers=headers,
            retries=self._retries,
            preload_content=False,
            timeout=_TIMEOUT_SECONDS,
        )
        if response.status >= 400 and not (may_lack and response.status == 404):
            raise MaxRetryError(None, url, HTTPError(f"HTTP {response.status}"))  # type: ignore[arg-type]
        return response

    def _patiently(
        self, path: str, attempt: Callable[[], Result], progress: Callable[[], int] = lambda: 0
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
                    retries = retries.increment("GET", path, error=error)
                    retries.sleep()
        except MaxRetryError as error:
            raise TwiteError(
                f"cannot fetch {self.address}/{path} ({error.reason}); "
                "run the same command later to go on from here, or try another --mirror"
            ) from error


def _pool(url: str) -> urllib3.PoolManager:
    # The system's certificates, since Python from python.org has none of its own on macOS.
    context, target = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT), urllib3.util.parse_url(url)
    proxy = getproxies().get(target.scheme or "")
    if not proxy or proxy_bypass(target.netloc or ""):
        return urllib3.PoolManager(ssl_context=context)
    via = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
    login = urllib3.make_headers(proxy_basic_auth=via.auth and unquote(via.auth))
    return urllib3.ProxyManager(via.url, proxy_headers=login, ssl_context=context)
