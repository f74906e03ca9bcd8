"""The ops that irkit knows: a file a dialect. Importing a dialect registers its ops with the parser."""

from irkit.dialects import affine, arith, bufferization, func, linalg, math, memref, scf, tensor
