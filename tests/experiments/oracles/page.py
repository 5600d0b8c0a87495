"""Opens a report in headless Chromium. Arguments: the page, and a sampler's name."""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

CUT_OFF_TEXT = """() => [...document.querySelectorAll('svg text')].filter(text => {
    const inner = text.getBoundingClientRect();
    const outer = text.ownerSVGElement.getBoundingClientRect();
    return inner.width > 0 && (inner.left < outer.left - 1 || inner.right > outer.right + 1);
}).map(text => text.textContent)"""
DEAD_LINKS = """() => [...document.links].map(link => link.hash.slice(1))
    .filter(id => !document.getElementById(id))"""

address, name = Path(sys.argv[1]).resolve().as_uri(), sys.argv[2]
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"),
        args=["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"],
    )
    page = browser.new_context(offline=True).new_page()
    events: list[str] = []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.goto(address)
    assert events == [address], events
    assert page.locator("script").count() == 0
    assert name in page.locator("td").all_inner_texts()
    assert page.evaluate(DEAD_LINKS) == []
    assert page.locator("figure svg").count() >= 6
    for figure in page.locator("figure svg").all():
        box = figure.bounding_box()
        assert box and box["width"] > 400 and box["height"] > 60, box
        assert name[:6] in (figure.text_content() or "")
    assert page.evaluate(CUT_OFF_TEXT) == [], page.evaluate(CUT_OFF_TEXT)
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    browser.close()
