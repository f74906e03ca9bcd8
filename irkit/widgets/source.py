"""The source of a function, as a learner could paste it into a cell."""

import ast
import inspect
from collections.abc import Callable
from typing import Any


def pasteable(function: Callable[..., Any]) -> str:
    """The function, under an import for each name that it needs."""
    source, module = inspect.getsource(function), inspect.getmodule(function)
    assert module
    used = {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)} & vars(module).keys()
    origins = {
        alias.name: statement.module
        for statement in ast.parse(inspect.getsource(module)).body
        if isinstance(statement, ast.ImportFrom)
        for alias in statement.names
    }
    imports: dict[str, list[str]] = {}
    for name in sorted(used - {function.__name__}):
        imports.setdefault(origins.get(name) or module.__name__, []).append(name)
    lines = "".join(f"from {origin} import {', '.join(names)}\n" for origin, names in sorted(imports.items()))
    return f"{lines}\n\n{source}".strip()
