"""One-shot bufferization: the analysis that decides where to copy, and the rewrite from tensors to memrefs."""

from irkit.passes.buffers.allocation import allocate_like, cast_or_realloc
