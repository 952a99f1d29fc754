"""Notebook outputs that can do no harm in a page: text, Markdown and PNG pictures."""

import re
from typing import Any

Output = dict[str, Any]


def display(data: dict[str, str]) -> Output:
    return {"output_type": "display_data", "data": data, "metadata": {}}


def error(name: str, message: str) -> Output:
    lines = [f"{name}: {message}"]
    return {"output_type": "error", "ename": name, "evalue": message, "traceback": lines}


def harmless(output: object) -> Output | None:
    """Rebuild an untrusted output from its harmless parts, if it has any."""
    match output:
        case {"output_type": "stream", "name": "stdout" | "stderr" as name, "text": str(text)}:
            return {"output_type": "stream", "name": name, "text": text}
        case {"output_type": "error", "ename": str(name), "evalue": str(message)}:
            return error(name, message)
        case {"output_type": "display_data" | "execute_result" as kind, "data": dict(data)}:
            kept = {
                form: text
                for form, text in data.items()
                if form in ("text/plain", "text/markdown", "image/png") and isinstance(text, str)
            }
            if not re.fullmatch(r"[A-Za-z0-9+/=\n]*", kept.get("image/png", "")):
                del kept["image/png"]
            if kind == "execute_result" and kept.get("text/plain"):
                return display(kept) | {"output_type": kind, "execution_count": None}
            return display(kept) if kept else None
    return None
