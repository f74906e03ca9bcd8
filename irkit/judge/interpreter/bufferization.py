"""The bufferization dialect: between tensors and buffers. `alloc_tensor` runs as `tensor.empty` does."""

from irkit.dialects.bufferization import MaterializeInDestinationOp, ToBufferOp, ToTensorOp
from irkit.judge.geometry import admits, lay_out
from irkit.judge.interpreter.access import read_while_writing, require_same_sizes
from irkit.judge.interpreter.machine import Machine, runs, undefined
from irkit.judge.memory import NONE, View


@runs(MaterializeInDestinationOp)
def materialize_in_destination(machine: Machine, op: MaterializeInDestinationOp) -> View | None:
    source, dest = machine.view(op.source), machine.view(op.dest)
    require_same_sizes(machine, source, dest)
    if op.results:
        return source
    machine.write(dest, read_while_writing(machine, source, dest, in_step=True))
    return None


@runs(ToTensorOp)
def to_tensor(machine: Machine, op: ToTensorOp) -> View:
    """As in compiled code, the tensor is the buffer, and shows whatever is written there later."""
    buffer = machine.require_type(machine.view(op.buffer), op.result.type)
    if "restrict" in op.attributes and buffer.buffer.is_shared:
        raise undefined("`restrict` promises that no other argument shares this buffer")
    if "writable" not in op.attributes:
        buffer.buffer.is_lent = True
        return buffer
    # Bufferization may now use the buffer as scratch space, so nobody can rely on what is left in it.
    contents = machine.read(buffer)
    tensor = machine.new_tensor(buffer.sizes, op.result.type, contents)
    machine.write(buffer, contents._replace(defined=NONE))
    return tensor


@runs(ToBufferOp)
def to_buffer(machine: Machine, op: ToBufferOp) -> View:
    """The buffer that the tensor came from, if there is one and it has that layout. Otherwise a copy."""
    tensor, type = machine.view(op.tensor), op.result.type
    if tensor.buffer.is_lent and admits(type, tensor.geometry):
        return tensor
    buffer = machine.write(machine.allocate(lay_out(tensor.sizes, type), type), machine.read(tensor))
    buffer.buffer.is_constant, buffer.buffer.is_any_buffer = "read_only" in op.attributes, True
    return machine.require_type(buffer, type)
