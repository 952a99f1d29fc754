"""The instructor's command. Students never get this package."""

from pathlib import Path

_above = Path(__file__).parent.parent
_is_checkout = (_above / "notebooks").is_dir() and (_above / "nbgrader_config.py").exists()
# The course that `workshop init` copies: the checkout itself, or a folder in the installed wheel.
STARTER = _above if _is_checkout else _above / "workshop" / "starter"
HELPERS = _above / "helpers"


class WorkshopError(Exception):
    """A problem that the instructor can mend. The message names the cause and the next step."""
