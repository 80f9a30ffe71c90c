"""Real browsers for the tests of pages. A test file that overrides `browser_name` can use Firefox too."""

import os
import shutil

import pytest

_PROGRAMS = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr", "firefox")}
# Neither browser may call its maker while the tests run.
_QUIET = {
    "chromium": {
        "args": [
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-quic",
        ]
    },
    "firefox": {
        "channel": "moz-firefox",  # an ordinary build, driven by WebDriver BiDi
        "firefox_user_prefs": {
            "network.dns.disabled": True,
            "network.proxy.type": 0,
            "network.captive-portal-service.enabled": False,
            "network.connectivity-service.enabled": False,
            "services.settings.server": "data:,",
        },
    },
}
BROWSERS = tuple(_PROGRAMS)


@pytest.fixture(scope="module")
def browser_name():
    return "chromium"


# Not for the whole session, since Playwright keeps an event loop running that other tests would trip over.
@pytest.fixture(scope="module")
def browser(browser_name):
    from playwright.sync_api import expect, sync_playwright

    setting = f"TWITE_{browser_name.upper()}"
    path = os.environ.get(setting) or next(filter(None, map(shutil.which, _PROGRAMS[browser_name])), None)
    if not path:
        pytest.skip(f"needs {browser_name} on the PATH, or at {setting}")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        launched = getattr(playwright, browser_name).launch(executable_path=path, **_QUIET[browser_name])
        yield launched
        launched.close()


@pytest.fixture
def new_page(browser):
    """Opens tabs, which must end their test with no script error and nothing loaded from elsewhere."""
    context, faults, addresses = browser.new_context(), [], []

    def opened():
        tab = context.new_page()
        tab.on("pageerror", lambda fault: faults.append(fault))
        tab.on("dialog", lambda fault: faults.append(fault))
        tab.on("request", lambda request: addresses.append(request.url))
        return tab

    yield opened
    context.close()
    assert not faults
    assert all(address.startswith(("file://", "http://127.0.0.1:", "data:")) for address in addresses)


@pytest.fixture
def page(new_page):
    return new_page()
