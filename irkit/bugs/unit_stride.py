"""The stride of a size-1 dimension is ignored, but only when the source has the size 1."""

from irkit.bugs.bug import Bug
from irkit.dialects import layouts
from irkit.ir import MemRefType, compatible


def strides_compatible(a: MemRefType, b: MemRefType) -> bool:
    """Could one view have the strides of both types?"""
    for dim in range(a.rank):
        if a.shape[dim] == 1:
            continue  # The only index is 0, so the stride is never used.
        if not compatible(a.strides[dim], b.strides[dim]):
            return False
    return True


EXAMPLE = """\
func.func @there_and_back(%row: memref<1x3xf32, strided<[8, 1]>>) -> memref<1x3xf32, strided<[8, 1]>> {
  %there = memref.cast %row : memref<1x3xf32, strided<[8, 1]>> to memref<?x3xf32, strided<[3, 1]>>
  %back = memref.cast %there : memref<?x3xf32, strided<[3, 1]>> to memref<1x3xf32, strided<[8, 1]>>
  return %back : memref<1x3xf32, strided<[8, 1]>>
}
"""

BUG = Bug("unit-stride", layouts.strides_compatible, strides_compatible, [], EXAMPLE)
