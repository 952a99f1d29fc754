"""Figures and concept questions as Markdown, with the files that they need."""

import base64
from html import escape
from typing import Any

from workshop.files import digest

PHONE = "(max-width: 560px)"


def figure(shown: dict[str, Any], files: dict[str, bytes]) -> str:
    """Return a still picture, which `sliders.js` replaces if there is a recording."""

    def saved(data: bytes, ending: str) -> str:
        name = f"figures/{digest(data)}.{ending}"
        files[name] = data
        return name

    def attributes(still: dict[str, Any], address: str) -> str:
        name = saved(base64.b64decode(still["png"]), "png")
        return f'{address}="{name}" width="{still["width"]}" height="{still["height"]}"'

    alt = escape(" ".join(shown["alt"].split()) or "The figure that this code draws")
    inside = (
        f'<picture><source media="{PHONE}" {attributes(shown["narrow"], "srcset")}>'
        f'<img {attributes(shown["wide"], "src")} alt="{alt}" loading="lazy"></picture>'
    )
    if "recording" in shown:
        inside += "<figcaption>In the notebook, this picture has sliders.</figcaption>"
    if recording := shown.get("recording"):
        # A script, unlike a fetched file, also loads when the page is opened from a disk.
        script = f'playRecording(document.currentScript.parentNode, "{recording}");'
        inside += f'<script defer src="{saved(script.encode(), "js")}"></script>'
    return f'<figure class="plot">{inside}</figure>'


def concept(question: dict[str, Any]) -> str:
    """Each option unfolds its reply, so the question needs no script."""
    parts = ['<div class="concept">', f"**Think first.** {question['prompt']}"]
    for letter, (option, reply) in question["options"].items():
        kind, verdict = ("right", "✓ Right") if letter == question["right"] else ("", "✗ Not yet")
        parts += [
            f'<details class="option {kind}"><summary>',
            f"**({letter})** {option}",
            "</summary>",
            f"{{.no-search}}\n**{verdict}.** {reply}",
            "</details>",
        ]
    return "\n\n".join([*parts, "</div>"])
