"""Warning a student who uses a package that grading may not have."""

import dis
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

# By the names that they are imported under.
IN_GRADING = "numpy scipy pandas matplotlib seaborn sklearn statsmodels sympy tqdm"
ALSO_FINE = """helpers questions google IPython ipykernel ipywidgets
    PIL joblib mpl_toolkits mpmath pyarrow pylab"""


def package_warning(answer: object, judge: object) -> str:
    """Look at the notebook of `answer`. Grading has all that the judge's own file imports."""
    known = {*IN_GRADING.split(), *ALSO_FINE.split(), *sys.stdlib_module_names, *_packages(judge)}
    others = sorted(name for name in set(_packages(answer)) - known if not _is_their_own(name))
    if not others:
        return ""
    names = " and ".join(f"`{name}`" for name in others)
    return (
        f"**⚠ Grading may not have {names}.** In your answers, keep to Python's own modules and "
        f"{', '.join(IN_GRADING.split())}."
    )


def _packages(function: object) -> Iterator[str]:
    """Yield the packages that a function's notebook or file has imported, anywhere."""
    for name, value in list(getattr(function, "__globals__", {}).items()):
        if name.startswith(("_", "@")):
            continue
        if isinstance(value, ModuleType):
            yield value.__name__.partition(".")[0]
        elif isinstance(value, FunctionType) and value.__globals__ is function.__globals__:  # type: ignore[attr-defined]
            yield from _imported_in(value.__code__)
        elif isinstance(value, FunctionType | type):
            yield str(value.__module__).partition(".")[0]


def _imported_in(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname == "IMPORT_NAME":
            yield instruction.argval.partition(".")[0]
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _imported_in(constant)


def _is_their_own(package: str) -> bool:
    """A module beside the notebook can be handed in with it."""
    return package == "__main__" or Path(f"{package}.py").exists() or Path(package).is_dir()
