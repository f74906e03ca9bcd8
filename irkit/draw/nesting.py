"""Pictures of what is inside an op: its regions and blocks as nested boxes, and a linalg op as Python's loops."""

from irkit.dialects.linalg import LinalgOp
from irkit.draw.formula import SIGNS
from irkit.draw.markup import Rich, columns, escape
from irkit.ir import AffineMap, Block, Diagnostic, ModuleOp, Operation, Value, commas, parse
from irkit.ir.affine import AffineExpr, Binary, binary


def _box(tone: str, kind: str, title: str, inside: list[Rich]) -> Rich:
    border = "dashed" if kind == "region" else "solid"
    style = f"border:1px {border} var(--{tone});border-radius:4px;padding:1px 8px 3px;margin:2px 0"
    head = f'<b style="color:var(--{tone})">{kind}</b> <code>{escape(title)}</code>'
    lines = [f"{kind} {title}".strip(), *(f"  {line}" for part in inside for line in part.text.splitlines())]
    return Rich(f'<div style="{style}">{head}{"".join(part.html for part in inside)}</div>', "\n".join(lines))


def _op(op: Operation) -> Rich:
    results = commas(f"%{result.name}" for result in op.results)
    title = f"{results and f'{results} = '}{op.name} {commas(f'%{operand.name}' for operand in op.operands)}"
    regions = [_box("amber", "region", "", list(map(_block, region.blocks))) for region in op.regions]
    return _box("faint", "op", title.strip(), regions)


def _block(block: Block) -> Rich:
    return _box("blue", "block", f"({commas(block.arguments)})", list(map(_op, block)))


def _read(program: ModuleOp | str) -> ModuleOp:
    return parse(program) if isinstance(program, str) else program


def show_nesting(program: ModuleOp | str) -> Rich:
    """Ops hold regions, regions hold blocks, and blocks hold ops."""
    return sum(map(_op, _read(program).body), Rich())


def _name(value: Value) -> str:
    name = (value.name or "_").replace("#", "_")
    return name if name.isidentifier() else f"v{name}"


def _rounding_down(index: AffineExpr) -> AffineExpr:
    """The same index without `ceildiv`, for which Python has no operator."""
    if not isinstance(index, Binary):
        return index
    lhs, rhs = _rounding_down(index.lhs), _rounding_down(index.rhs)
    if index.operator == "ceildiv":
        return binary("floordiv", binary("+", lhs, binary("+", rhs, -1)), rhs)
    return Binary(index.operator, lhs, rhs)


def _element(array: Value, map: AffineMap) -> str:
    place = commas(_rounding_down(index) for index in map.results).replace("floordiv", "//").replace("mod", "%")
    return f"{_name(array)}[{place}]" if place else _name(array)


def _statement(op: Operation) -> str:
    operands = [_name(operand) for operand in op.operands]
    if op.name in SIGNS:
        formula = f" {SIGNS[op.name]} ".join(operands)
    else:
        formula = f"{op.name.partition('.')[2]}({commas([*operands, *op.attributes.values()])})"
    return f"{commas(map(_name, op.results))} = {formula}" if op.results else formula


def loop_nest(op: LinalgOp) -> str:
    """The loops that the op stands for, in Python."""
    arrays = [*op.inputs, *(op.results or op.inits)]
    lines = [f"{_name(result)} = {_name(init)}.copy()" for result, init in zip(op.results, op.inits, strict=False)]
    for loop, kind in enumerate(op.iterator_types):
        pairs = zip(op.operands, op.indexing_maps, strict=True)
        array, dims = next((array, map.result_dims) for array, map in pairs if loop in map.result_dims)
        lines.append(f"{'    ' * loop}for d{loop} in range({_name(array)}.shape[{dims.index(loop)}]):  # {kind}")
    elements = list(map(_element, arrays, op.indexing_maps))
    *steps, last = op.body
    body = [f"{_name(argument)} = {element}" for argument, element in zip(op.body.arguments, elements, strict=False)]
    body += map(_statement, steps)
    body += [f"{out} = {_name(new)}" for out, new in zip(elements[len(op.inputs) :], last.operands, strict=True)]
    return "\n".join([*lines, *("    " * len(op.iterator_types) + line for line in body)])


def show_loop_nest(program: ModuleOp | str) -> Rich:
    """The first `linalg.generic` of a program, as Python would write it."""
    op = next((op for op in _read(program).walk() if isinstance(op, LinalgOp) and op.name == "linalg.generic"), None)
    if op is None:
        raise Diagnostic("there is no linalg.generic in this program")
    return columns({"The same in Python": loop_nest(op)})
