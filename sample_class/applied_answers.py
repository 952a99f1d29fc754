"""Made-up answers to the functions of notebooks 3.7 and 3.8, laid out as in `answers`."""

RIGHT: dict[str, list[str]] = {}
WRONG: dict[str, list[tuple[str, str]]] = {}
