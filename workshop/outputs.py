"""The outputs of a notebook's cells, as nbformat stores them."""

import re
from typing import Any

Output = dict[str, Any]
# The forms that we keep, in the order in which Jupyter prefers them.
FORMS = ["text/html", "text/markdown", "text/latex", "image/svg+xml", "image/png", "image/jpeg"]
FORMS += ["image/gif", "text/plain"]
IN_BASE_64 = ["image/png", "image/jpeg", "image/gif"]


def display(data: dict[str, str]) -> Output:
    return {"output_type": "display_data", "data": data, "metadata": {}}


def error(name: str, message: str) -> Output:
    lines = [f"{name}: {message}"]
    return {"output_type": "error", "ename": name, "evalue": message, "traceback": lines}


def well_formed(output: object) -> Output | None:
    """Rebuild an untrusted output from the parts that we know. Its HTML is still unsafe."""
    match output:
        case {"output_type": "stream", "name": "stdout" | "stderr" as name, "text": str(text)}:
            return {"output_type": "stream", "name": name, "text": text}
        case {"output_type": "error", "ename": str(name), "evalue": str(message)}:
            return error(name, message)
        case {"output_type": "display_data" | "execute_result" as kind, "data": dict(data)}:
            kept = {form: data[form] for form in FORMS if isinstance(data.get(form), str)}
            for form in IN_BASE_64:
                if not re.fullmatch(r"[A-Za-z0-9+/=\n]*", kept.get(form, "")):
                    del kept[form]
            if kind == "execute_result" and kept.get("text/plain"):
                return display(kept) | {"output_type": kind, "execution_count": None}
            return display(kept) if kept else None
    return None
