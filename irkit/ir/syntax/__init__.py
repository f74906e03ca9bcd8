"""IR as text: reading it, and writing it as `mlir-opt` does."""
