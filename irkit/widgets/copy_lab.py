"""Why bufferization copies: a definition, a write and a read of one buffer, in that order."""

import ipywidgets as w

from irkit.draw.diagram import Arrow
from irkit.draw.graph import Graph, key
from irkit.draw.markup import Rich, banner, row, titled
from irkit.draw.text import show
from irkit.ir import ModuleOp, parse
from irkit.passes import run_passes
from irkit.passes.buffers.module_analysis import ModuleAnalysis
from irkit.widgets.panel import Panel, line_up

T = "tensor<4xf32>"
READ = f"  %seen = tensor.extract %old[%i] : {T}\n"
WRITES = {
    "every element": f"  %new = linalg.fill ins(%x : f32) outs(%old : {T}) -> {T}\n",
    "one half": f"  %new = tensor.insert_slice %x into %old[0] [2] [1] : tensor<2xf32> into {T}\n",
}
LAYOUTS = {"any layout": "infer-layout-map", "identity": "identity-layout-map"}


class CopyLab(Panel):
    def __init__(self) -> None:
        self.read = w.ToggleButtons(
            options=["before the write", "after the write"], value="after the write", description="Read"
        )
        self.write = w.ToggleButtons(options=list(WRITES), value="one half", description="Write")
        self.layout_option = w.ToggleButtons(options=list(LAYOUTS), description="Arguments")
        self.read_only = w.Checkbox(description="%old is read-only", indent=False)
        controls = [self.read, self.write, self.layout_option, self.read_only]
        super().__init__(line_up(*controls[:2]), line_up(*controls[2:]), watch=controls)

    @property
    def program(self) -> str:
        write = WRITES[self.write.value]
        body = READ + write if self.read.value == "before the write" else write + READ
        old = f"{T} {{bufferization.writable = false}}" if self.read_only.value else T
        x = "f32" if "fill" in write else "tensor<2xf32>"
        head = f"func.func @update(%old: {old}, %x: {x}, %i: index) -> ({T}, f32)"
        return f"{head} {{\n{body}  return %new, %seen : {T}, f32\n}}"

    def render(self) -> Rich:
        module = parse(self.program)
        options = f"bufferize-function-boundaries function-boundary-type-conversion={LAYOUTS[self.layout_option.value]}"
        before, after = show(self.program), show(run_passes(module, [f"--one-shot-bufferize={options}"]))
        texts = row(titled("Tensors", before.html), titled("Buffers", after.html))
        return self._verdict(module) + Rich(_events(module) + texts, f"{before}\n{after}")

    def _verdict(self, module: ModuleOp) -> Rich:
        (analysis,) = ModuleAnalysis(module).bodies.values()
        is_slice = self.write.value == "one half"
        own_copy = " The `memref.copy` from `%x` is the write itself." if is_slice else ""
        if not analysis.conflicts:
            why = "Nobody needs `%old` after the write, so `%new` takes over its buffer."
            return banner("good", "No copy of `%old`.", why + own_copy)
        ((use, (_, definition, read)),) = analysis.conflicts.items()
        cause = "The buffer of `%old` is read-only."
        if definition and read:
            cause = "In place, the write would fall between the definition of `%old` and a read of it."
        if use in analysis.needs_contents:
            return banner("warn", "A copy.", f"{cause} So `%new` starts as a copy of `%old`.{own_copy}")
        return banner("warn", "A new buffer.", f"{cause} Every element is overwritten, so nothing is copied in.")


def _events(module: ModuleOp) -> str:
    """The graph, with the three events numbered, and one under the other in the order in which they run."""
    first, second = (op for op in module.walk() if op.results)
    old = next(value for value in first.operands if value.name == "old")
    roles = {key(old): "definition"}
    roles |= {key(op.result): "read" if op.result.name == "seen" else "write" for op in (first, second)}
    graph = Graph(module)
    graph.arrows.append(Arrow(key(first.result), key(second.result), "runs before", "order"))
    return graph.draw(roles, badges={name: f"{n} {role}" for n, (name, role) in enumerate(roles.items(), 1)})
