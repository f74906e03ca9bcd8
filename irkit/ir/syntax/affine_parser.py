"""Reading an affine map, such as `(i, j)[n] -> (i * n + j)`."""

import re

from irkit.ir.affine import AffineExpr, AffineMap, Variable, binary, evaluate, mentions
from irkit.ir.attributes import BARE_NAME
from irkit.ir.limits import MAX_AFFINE_TERMS
from irkit.ir.syntax.scanner import Scanner

PLUS_OR_MINUS = re.compile(r"[-+]")
TIMES_OR_DIVIDE = re.compile(r"\*|(?:floordiv|ceildiv|mod)\b")


def parse_affine_map(scanner: Scanner) -> AffineMap:
    def identifiers(opener: str) -> list[str]:
        return scanner.bracketed(opener, lambda: scanner.require(BARE_NAME, "bare identifier"))

    def operand() -> AffineExpr:
        terms.append(start := scanner.position)
        if len(terms) > MAX_AFFINE_TERMS:
            raise scanner.error(f"this affine expression has more than {MAX_AFFINE_TERMS} terms, irkit's limit")
        if scanner.take("-"):
            return binary("*", scanner.nested(operand), -1)
        if scanner.take("("):
            inner = scanner.nested(total)
            scanner.expect(")")
            return inner
        if (name := scanner.match(BARE_NAME)) and name not in variables:
            raise scanner.error("use of undeclared identifier", start)
        return variables[name] if name else scanner.integer(what="affine expression")

    def product() -> AffineExpr:
        start, lhs = scanner.position, operand()
        while operator := scanner.match(TIMES_OR_DIVIDE):
            rhs = operand()
            if mentions(rhs, "d") and (operator != "*" or mentions(lhs, "d")):
                raise scanner.error(f"non-affine expression: '{operator}' needs a constant or a symbol", start)
            if operator != "*" and not mentions(rhs, "s") and evaluate(rhs, ()) == 0:
                raise scanner.error("this affine expression divides by 0", start)
            lhs = binary(operator, lhs, rhs)
        return lhs

    def total() -> AffineExpr:
        lhs = product()
        while sign := scanner.match(PLUS_OR_MINUS):
            lhs = binary("+", lhs, product() if sign == "+" else binary("*", product(), -1))
        return lhs

    def result() -> AffineExpr:
        terms.clear()
        return total()

    terms: list[int] = []  # Where each term of the current result starts.
    start, dims = scanner.position, identifiers("(")
    symbols = identifiers("[") if scanner.at("[") else []
    variables = {name: Variable("d", position) for position, name in enumerate(dims)}
    variables |= {name: Variable("s", position) for position, name in enumerate(symbols)}
    if len(variables) != len(dims) + len(symbols):
        raise scanner.error("redefinition of identifier in affine map", start)
    scanner.expect("->")
    return AffineMap(len(dims), tuple(scanner.bracketed("(", result)), len(symbols))
