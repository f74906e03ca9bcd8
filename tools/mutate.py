"""Mutation testing of the judges: spoil each solution in one place, and see that its judge refuses it.

    python run.py tools/mutate.py [EXERCISE ...]

A mutant that passes needs a new case, or an entry under `equivalent` in tests/answers. The status is 1 if one has
neither, or if an entry there is no longer needed.
"""

import ast
import inspect
import sys
import warnings
from copy import deepcopy
from pathlib import Path

from cosmic_ray.mutating import mutate_code
from cosmic_ray.operators.provider import OperatorProvider

OPPOSITES = {"source": "result", "result": "source"}


def plain_source(function):
    """With no annotations and no docstring, whose mutants would all be equivalent."""
    tree = ast.parse(inspect.getsource(function))
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.returns, node.body = None, node.body[bool(ast.get_docstring(node)) :]
            node.body = [
                ast.Assign([line.target], line.value, lineno=0) if isinstance(line, ast.AnnAssign) else line
                for line in node.body
            ]
        elif isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.Call):  # Nor would a check that two lengths are equal change an answer.
            node.keywords = [keyword for keyword in node.keywords if keyword.arg != "strict"]
    return ast.unparse(tree)


def by_cosmic_ray(source):
    """Other operators, numbers and truth values."""
    provider = OperatorProvider()
    for operator in (provider[name] for name in provider):
        occurrence = 0
        while not operator.arguments() and (mutant := mutate_code(source + "\n", operator(), occurrence)):
            occurrence += 1
            yield mutant


def _slips(node, siblings):
    """What a person might write in place of `node`, and Cosmic Ray does not."""
    match node:
        case ast.BoolOp(op, values):
            for left_out in values:
                rest = [value for value in values if value is not left_out]
                yield ast.BoolOp(op, rest) if len(rest) > 1 else rest[0]
        case ast.If(_, body, orelse):
            yield ast.If(ast.Constant(False), body, orelse)
        case ast.IfExp(_, body, orelse):
            yield from (body, orelse)
        case ast.BinOp(left, _, right):
            yield from (left, right)
        case ast.Attribute(value, name, ast.Load()) if name in OPPOSITES:
            yield ast.Attribute(value, OPPOSITES[name])
        case ast.Name(name, ast.Load()):
            yield from map(ast.Name, sorted(siblings.get(name, set()) - {name}))


def by_slips(source):
    """A condition or a term left out, or a name in place of one that was bound beside it."""
    tree, siblings = ast.parse(source), {"any": {"all"}, "all": {"any"}}
    for node in ast.walk(tree):
        if isinstance(node, ast.arguments):
            names = {argument.arg for argument in node.args}
        else:
            is_target = isinstance(node, ast.Tuple) and isinstance(node.ctx, ast.Store)
            names = {name.id for name in node.elts if isinstance(name, ast.Name)} if is_target else set()
        siblings |= dict.fromkeys(names, names)
    for number, node in enumerate(ast.walk(tree)):
        for slip in _slips(node, siblings):
            copy = deepcopy(tree)
            target = list(ast.walk(copy))[number]
            target.__class__, target.__dict__ = type(slip), vars(slip)
            yield ast.unparse(copy)


def mutants(function):
    """Each mutant, by the line in which it differs."""
    source, found = plain_source(function), {}
    for mutant in (*by_cosmic_ray(source), *by_slips(source)):
        text = ast.unparse(ast.parse(mutant))
        changes = [(a, b) for a, b in zip(source.splitlines(), text.splitlines(), strict=False) if a != b]
        for old, new in changes[:1]:
            name = f"not: {old.strip()}" if new.strip() == "if False:" else new.strip()
            with warnings.catch_warnings(action="ignore", category=SyntaxWarning):  # Of `is` with a number.
                exec(compile(text, "<mutant>", "exec"), namespace := dict(function.__globals__))
            found[name] = namespace[function.__name__]
    return found


def trial(answers, every=1):
    """Judge one mutant in `every`. Gives the names of those tried, and of those that passed."""
    tried = list(mutants(answers.mutated or answers.exercise.solution).items())[::every]
    return {name for name, _ in tried}, {name for name, mutant in tried if answers.exercise.judge(mutant).passed}


def main(names):
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from answers import every

    status = 0
    for answers in map(every().__getitem__, names or every()):
        tried, survivors = trial(answers)
        excused = {name for group in answers.equivalent.values() for name in group}
        killed = len(tried - survivors)
        print(f"{answers.exercise.name}: {len(tried)} mutants, {killed} killed, {len(survivors & excused)} equivalent")
        for name in sorted(survivors ^ excused):
            print(f"  {'survives' if name in survivors else 'is listed, yet does not survive'}: {name}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
