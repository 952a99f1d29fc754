"""The names that students give a problem's symbols without saying so, such as `s` for σ."""

import re
from collections.abc import Callable, Sequence

ESTIMATES = "MAP|MLE|map|mle|estimate"


def with_usual_names(
    lines: list[str],
    parameters: Sequence[str],
    known: Sequence[str],
    is_name: Callable[[str], bool],
) -> list[str]:
    """A short name stands for a symbol only if the symbol itself is nowhere to be seen."""
    text = "\n".join(lines)
    for name in [*parameters, *known]:
        base, _, below = name.partition("_")
        suffix = rf"_?\{{?(?i:{below})\}}?" if below else ""
        if _uses(text, base + suffix):
            continue
        options = [base[:1], base[:3], *(["sd", "std"] if base == "sigma" else [])]
        options += ["theta"] if [name] == list(parameters) else []
        for short in (short for short in options if suffix or not is_name(short)):
            pattern = rf"(?<![A-Za-z\\])(d?)\\?{short}{suffix}(?![A-Za-z])"
            text, count = re.subn(pattern, rf"\1{name}", text)
            if count:
                break
    if list(parameters) == ["q"] and not _uses(text, "q"):  # but p(x) is still the density
        text = re.sub(r"(?<![A-Za-z\\])(d?)p(?![A-Za-z]|\s*\(\s*[a-zD])", r"\1q", text)
    if len(parameters) == 1:
        text = re.sub(rf"(?m)(^|[;:])\s*(?:{ESTIMATES})\s*=", rf"\1{parameters[0]}_hat =", text)
    for name in parameters:  # a subscript for a derivative
        text = re.sub(rf"(?:\\ell ?|\bl)_\{{?\\?{name}\b *\}}?", f" dl/d{name} ", text)
    return text.split("\n")


def _uses(text: str, pattern: str) -> bool:
    """A single letter must stand alone. Unicode's σx is spelt with a space."""
    pattern = pattern.replace("_?", r"\s*_?")
    return bool(re.search(pattern if len(pattern) > 1 else rf"\bd?{pattern}(?![a-z])", text))
