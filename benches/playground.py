#!/usr/bin/env python3
"""Times the playground in headless Chromium: `benches/playground.py PAGE.html TEXT_FILE`. Each figure is a median of five."""

import shutil
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

# A message from the trace's frame, once it has been drawn.
TELL = "if (name == 'playground') addEventListener('load', () => requestAnimationFrame(() => top.postMessage(0, '*')))"
COUNT = "window.drawn = 0; addEventListener('message', () => window.drawn++)"
REDRAW = """() => new Promise((done) => {
    const start = performance.now();
    addEventListener('message', () => done(performance.now() - start), { once: true });
    document.getElementById('run').click();
})"""


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def visit(browser: Browser, playground: Path, text: Path) -> dict[str, float]:
    page = browser.new_page()
    page.add_init_script(f"{TELL}; {COUNT}")

    def start() -> None:
        page.goto(playground.resolve().as_uri())
        page.wait_for_function("() => window.drawn > 0")

    def count() -> None:
        page.keyboard.press("Control+Enter")
        page.wait_for_function("() => document.getElementById('status').textContent.startsWith('Done')")

    figures = {"open, to the first trace": timed(start)}
    # Nobody has changed the script sooner.
    page.wait_for_timeout(1000)
    figures["redraw a trace"] = page.evaluate(REDRAW)
    page.set_input_files("#picker", text)
    script = f'textFile("{text.name}") | flatMap split | map pair | reduceByKey + | map swap | top 10'
    page.get_by_role("textbox", name="Script").fill(script)
    page.wait_for_function("name => rdd.files.all.has(name)", arg=text.name)
    figures["count the file's words"] = timed(count)
    page.close()
    return figures


if __name__ == "__main__":
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        visits = [visit(chromium, Path(sys.argv[1]), Path(sys.argv[2])) for _ in range(5)]
    for name in visits[0]:
        print(f"{name}: {statistics.median(figures[name] for figures in visits):.0f} ms")
