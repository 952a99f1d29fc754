"""The settings under which students' notebooks run: ours, and nbgrader's."""

import os
from dataclasses import dataclass
from pathlib import Path

from nbgrader.converters import Autograde
from nbgrader.preprocessors import IgnorePattern

from workshop import WorkshopError
from workshop.course.folders import CONFIG_FILE, QUIET, Course

# Each of these classes inherits the settings of the next.
EXECUTORS = ["Execute", "ExecutePreprocessor", "NotebookClient"]
NO_LIMIT = 3600  # seconds, where nbgrader would wait for ever


@dataclass(frozen=True)
class RunSettings:
    seconds: float
    memory_mb: int
    data_folders: tuple[Path, ...]
    variables: dict[str, str]
    editable: list[str]  # support files of which the student's own version counts
    ignored_stderr: str  # a pattern


def read_run_settings(course: Course, assignment: str) -> RunSettings:
    config = course.config
    seconds = next((config[c].timeout for c in EXECUTORS if "timeout" in config[c]), 30)
    ignore = IgnorePattern(config=config, log=QUIET)
    return RunSettings(
        seconds if seconds and seconds > 0 else NO_LIMIT,
        config.Workshop.get("memory_mb", 2048),
        tuple(Path(course.root, Path(name).expanduser()) for name in _list(course, "data_folders")),
        {name: os.environ[name] for name in _list(course, "environment") if name in os.environ},
        config.Autograde.get("exclude_overwriting", {}).get(assignment, []),
        ignore.pattern if ignore.enabled else "",
    )


def refuse_unusable_settings(course: Course, settings: RunSettings) -> None:
    """Name a setting that we can't follow, as the scores might differ from nbgrader's."""
    config = course.config
    unusable = [
        f"c.{executor}.{name}"
        for executor in EXECUTORS
        for name in ("timeout_func", "extra_arguments", "kernel_manager_class")
        if config[executor].get(name)
    ]
    configured = Autograde(course.directory, config=config, log=QUIET)
    for name in ("sanitize_preprocessors", "autograde_preprocessors"):
        usual = Autograde.class_traits()[name].default()
        if list(map(_class_name, getattr(configured, name))) != list(map(_class_name, usual)):
            unusable.append(f"c.Autograde.{name}")
    if unusable:
        raise WorkshopError(
            f"workshop can't follow {' or '.join(unusable)} in {CONFIG_FILE}. "
            "Take that out, or grade with `nbgrader autograde`."
        )
    for folder in settings.data_folders:
        if not folder.exists():
            raise WorkshopError(f"c.Workshop.data_folders names {folder}, which doesn't exist.")
        for secret in course.secrets:
            inside = secret != course.root and folder.resolve().is_relative_to(secret.resolve())
            if inside or secret.resolve().is_relative_to(folder.resolve()):
                raise WorkshopError(
                    f"c.Workshop.data_folders names {folder}, but students' code must not read "
                    f"{secret}. Keep the data in a folder of its own."
                )
    if unset := [name for name in _list(course, "environment") if name not in settings.variables]:
        raise WorkshopError(f"c.Workshop.environment names {unset[0]}, which isn't set.")


def _list(course: Course, name: str) -> list[str]:
    value = course.config.Workshop.get(name, [])
    if not isinstance(value, list | tuple):
        raise WorkshopError(f'c.Workshop.{name} must be a list: write c.Workshop.{name} = ["…"].')
    return [*map(str, value)]


def _class_name(step: type | str) -> str:
    name = step if isinstance(step, str) else f"{step.__module__}.{step.__name__}"
    return name.rpartition(".")[2] if name.startswith("nbgrader.") else name
