"""Opening pages in a real browser, where any error in a page fails the test."""

import contextlib
import re
import subprocess

from support import ENVIRONMENT, command


@contextlib.contextmanager
def pages_of(browser):
    """Give a function that opens an address as a new visitor. A page lists its `requests`."""
    errors, contexts = [], []

    def note(message):
        # The browser also logs each refusal that a test provokes.
        if message.type == "error" and not re.search("status of 4|ERR_CONNECTION", message.text):
            errors.append(message.text)

    def visit(address, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.requests = []
        page.on("request", lambda request: page.requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", note)
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not errors


@contextlib.contextmanager
def running_desk(course, *options, port=0):
    """Give each marker's link. The desk is killed, so what it called saved must be on disk."""
    arguments = command("mark", "--no-browser", "--port", port, *options)
    with subprocess.Popen(
        arguments, cwd=course, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            links = []
            while link := re.search(r"http://127\.0\.0\.1:\S+", server.stdout.readline()):
                links.append(link[0])
            yield links
        finally:
            server.kill()


def answer_shown(page, other_than=""):
    """Wait for the desk to show an answer, and return its id."""
    ready = f"#sheet[data-shown]:not([data-shown='{other_than}'], [inert])"
    return page.wait_for_selector(ready, state="attached").get_attribute("data-shown")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def mark_with(page, *keys):
    """Mark the answer that is shown, and wait for the next."""
    shown = answer_shown(page)
    press(page, *keys, "Enter")
    return answer_shown(page, other_than=shown)
