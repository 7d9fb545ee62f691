"""Measuring, from the boxes that the browser draws, whether a page can be read."""

from pathlib import Path

from tests.support.browsing import WIDE

SMALL_PHONE = {"width": 360, "height": 640}
_TEXT_FAULTS = Path(__file__).with_name("text_boxes.js").read_text()
_PLOTS_FIT = """() => [...document.querySelectorAll(".plot")].every((plot) =>
    "drawn" in plot.dataset
    && Math.abs(plot.querySelector("svg").clientWidth - plot.clientWidth) < 2)"""


def text_faults(page):
    """Texts that overlap, plot labels that are cut off, and a page that scrolls sideways."""
    return page.evaluate(_TEXT_FAULTS)


def faults_at_each_width(page):
    """With every part open and every plot drawn. It leaves the page at a phone's width."""
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    page.evaluate("document.querySelector('.plot')?.scrollIntoView()")
    faults = []
    for size in (WIDE, SMALL_PHONE):
        page.set_viewport_size(size)
        _wait_for_plots(page)
        page.evaluate("scrollTo(0, 0)")
        faults += [f"{size['width']} px: {fault}" for fault in text_faults(page)[:3]]
    return faults


def _wait_for_plots(page):
    """The site's Content-Security-Policy refuses Playwright's own way to wait for a function."""
    for _ in range(600):
        if page.evaluate(_PLOTS_FIT):
            return
        page.wait_for_timeout(100)
    raise AssertionError("The plots were not drawn at the width of the page.")
