"""What a user's own functions and classes consist of, as far as Python can tell."""

import ast
import inspect
import site
import sys
import sysconfig
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

_LIBRARY_FOLDERS = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())


def is_installed(definition: type | FunctionType) -> bool:
    """Such code goes by its name, so that a checkpoint outlives an upgrade."""
    module = str(definition.__module__)
    if module.partition(".")[0] in ("samplewise", *sys.builtin_module_names):
        return True
    path = getattr(sys.modules.get(module), "__file__", None) or ""
    return module != "__main__" and path.startswith(_LIBRARY_FOLDERS)


def values_read(function: FunctionType) -> list[Any]:
    """Those of its closure and of its module."""
    values = [function.__globals__[name] for name in _names(function.__code__) if name in function.__globals__]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # not assigned yet
            values.append(cell.cell_contents)
    return values


def as_written(kind: type) -> list[Any]:
    """A class's bases, the code of its methods, and the source that it rests on.

    Source rather than values, since a class and its module also hold counters and caches that change as it runs.
    Where there is no source, as in a notebook, its constants stand in.
    """
    members = sorted(vars(kind).items())
    methods = [(name, getattr(item, "fget", None) or getattr(item, "__func__", item)) for name, item in members]
    code = [(name, item.__code__, item.__defaults__) for name, item in methods if isinstance(item, FunctionType)]
    try:
        rest: Any = _statements_behind(kind.__name__, inspect.getsource(sys.modules[kind.__module__]))
    except (KeyError, OSError, SyntaxError, TypeError):
        rest = [(name, item) for name, item in members if name[:2] != "__" and isinstance(item, float | int | str)]
    return [kind.__bases__, code, rest]


def _names(code: CodeType) -> list[str]:
    inner = (name for item in code.co_consts if isinstance(item, CodeType) for name in _names(item))
    return sorted({*code.co_names, *inner})


@lru_cache(maxsize=64)
def _statements_behind(name: str, source: str) -> list[str]:
    """The classes of this name, and the top-level statements that define what they use, without comments."""
    module = ast.parse(source)
    found: list[ast.AST] = [node for node in ast.walk(module) if isinstance(node, ast.ClassDef) and node.name == name]
    for statement in found:
        used = _identifiers(statement, ast.Load) - _identifiers(statement, ast.Store)
        found += [other for other in module.body if other not in found and used & _defined_by(other)]
    return [ast.unparse(statement) for statement in found]


def _defined_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name for alias in statement.names}
    return _identifiers(statement, ast.Store)


def _identifiers(statement: ast.AST, use: type) -> set[str]:
    """A function's arguments count as stored."""
    nodes = list(ast.walk(statement))
    arguments = {node.arg for node in nodes if isinstance(node, ast.arg) and use is ast.Store}
    return arguments | {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, use)}
