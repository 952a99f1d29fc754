"""Questions about a cell's code that can be answered without running it."""

import ast
import re
import threading
import warnings
from collections.abc import Iterator
from functools import lru_cache

LONGEST_PARSED = 200_000  # characters
_one_at_a_time = threading.Lock()  # Python 3.11 can't build two syntax trees at once
warnings.filterwarnings("ignore", module="<cell>")  # a student's "\d" is not our concern


@lru_cache(maxsize=512)
def parse(source: str) -> ast.Module | None:
    """Return the cell's syntax tree, with IPython's % and ! lines as text, or None if broken."""
    if len(source) > LONGEST_PARSED:
        return None
    without_magics = re.sub(r"(?m)^([ \t]*)([%!].*)", lambda m: m[1] + repr(m[2]), source)
    for text in (source, without_magics):
        try:
            with _one_at_a_time:
                return ast.parse(text, "<cell>")
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return None


def essence(source: str) -> str:
    """Return what is left of code without its comments and layout."""
    tree = parse(source)
    try:
        return ast.unparse(tree) if tree else source.strip()
    except (RecursionError, ValueError):
        return source.strip()


def statements(source: str) -> list[ast.stmt]:
    tree = parse(source)
    return tree.body if tree else []


def bound_names(source: str) -> set[str]:
    """Return the notebook-wide names that a cell sets. Broken code still shows its `def`s."""
    tree = parse(source)
    return set(bound_by(tree) if tree else re.findall(r"(?m)^(?:def|class) +(\w+)", source))


def bound_by(root: ast.AST) -> Iterator[str]:
    waiting = [root]
    while waiting:
        match node := waiting.pop():
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield node.name
            case ast.alias():
                yield node.asname or node.name.split(".")[0]
            case ast.Name(ctx=ast.Store()):
                yield node.id
            case ast.comprehension():
                pass
            case _:
                waiting += ast.iter_child_nodes(node)


def needed_names(source: str) -> set[str]:
    """Return the names that a cell reads, and sets nowhere."""
    nodes = [node for statement in statements(source) for node in ast.walk(statement)]
    names = [node for node in nodes if isinstance(node, ast.Name)]
    own = {name.id for name in names if not isinstance(name.ctx, ast.Load)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    return {name.id for name in names} - own - bound_names(source)


def imported_modules(source: str) -> set[str]:
    """Return what a cell imports. `from a import b` gives both a and a.b, which may be a module."""
    modules = set()
    for statement in statements(source):
        if isinstance(statement, ast.Import):
            modules |= {alias.name for alias in statement.names}
        elif isinstance(statement, ast.ImportFrom) and statement.module:
            modules |= {
                statement.module,
                *(f"{statement.module}.{a.name}" for a in statement.names),
            }
    return modules
