"""A real `mlir-opt`: stepping through it, blaming a pattern, reducing a program, and hunting for faults."""
