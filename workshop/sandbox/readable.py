"""Which files a confined process may read."""

import os
import pkgutil
import site
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from workshop import HELPERS, STARTER

EXECUTE, READ_FILE, READ_DIR = 1, 4, 8  # Landlock's rights
Rule = tuple[str, int]  # a path, and the rights on all below it
# The last three tell process pools how many cores they may use.
SYSTEM_PATHS = """/usr /lib /lib64 /bin /etc/alternatives /etc/fonts /etc/ld.so.cache /etc/localtime
    /etc/mime.types /dev/urandom /dev/random /dev/zero /proc/cpuinfo /proc/meminfo /proc/stat
    /sys/devices/system/cpu /sys/fs/cgroup/cpu.max
    /sys/fs/cgroup/cpu/cpu.cfs_quota_us /sys/fs/cgroup/cpu/cpu.cfs_period_us"""


@cache
def readable_paths(secrets: tuple[str, ...], data_folders: tuple[str, ...]) -> list[Rule]:
    """Allow Python, the system's libraries and the data folders, without the `secrets`."""
    import_path = [Path(entry).resolve() for entry in sys.path if entry]
    hidden = {path.resolve() for path in [*map(Path, secrets), STARTER]}
    hidden |= {folder / "workshop" for folder in import_path}  # a wheel holds the solutions
    python = [
        Path(prefix, part).resolve()
        for prefix in (sys.prefix, sys.base_prefix)
        for part in ("bin", "lib", "lib64", "share", "pyvenv.cfg")
    ]
    # These may lie inside the course, as its .venv does.
    named = [str(HELPERS), site.getusersitepackages(), *data_folders]
    trusted = [*python, *(Path(path).resolve() for path in named)]

    def without_secrets(path: Path) -> Iterator[Rule]:
        inside_secret = not hidden.isdisjoint(path.parents)
        if path in hidden or not os.access(path, os.F_OK):
            return
        if inside_secret and not any(map(path.is_relative_to, trusted)):
            return
        holds_secret = any(secret.is_relative_to(path) and secret.exists() for secret in hidden)
        # Anything may lie in a folder on PYTHONPATH, unless pip filled it.
        only_modules = (
            path in import_path
            and path.is_dir()
            and not any(map(path.is_relative_to, trusted))
            and not any(path.glob("*.dist-info"))
        )
        if not holds_secret and not only_modules:
            yield str(path), EXECUTE | READ_FILE | (READ_DIR if path.is_dir() else 0)
            return
        # Landlock can only allow, so allow the folder's other contents one by one.
        if path in import_path:
            yield str(path), READ_DIR
        modules = {module.name for module in pkgutil.iter_modules([str(path)])}
        for child in path.iterdir():
            is_module = child.name.split(".")[0] in modules and child.suffix in ("", ".py", ".so")
            if not child.is_symlink() and (is_module or not only_modules):
                yield from without_secrets(child)

    system = [Path(path).resolve() for path in SYSTEM_PATHS.split()]
    return sorted(
        {rule for path in {*system, *trusted, *import_path} for rule in without_secrets(path)}
    )
