"""How the forests' kernels are compiled, and the processor instructions that they rely on.

Positions are stored unsigned, which spares numba's test for negative indices.
"""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from pyensemble.core.compiled import Function
from pyensemble.learners.in_place import in_place_step

Positions = NDArray[np.uint32]

LANES = 32

# numba compiles a step once more for each literal that it is passed; this hides the literal.
runtime_int = cast(Callable[[int], int], np.int64)


def positions(*shape: int) -> Positions:
    return np.zeros(shape, dtype=np.uint32)


def inlined_step(function: Function) -> Function:
    """As `in_place_step`, but merged into its caller, so that passing many arrays is free."""
    return in_place_step(function, forceinline=True)


@intrinsic
def count_bits(typing_context: Any, word: Any) -> Any:
    """The number of bits set in a 64-bit integer."""
    return numba.int64(numba.int64), lambda context, builder, _, values: builder.ctpop(values[0])


@intrinsic
def lanes_below(typing_context: Any, keys: Any, start: Any, key: Any) -> Any:
    """Bit j tells whether `keys[start + j] < key`, for `LANES` keys compared at once."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = ir.VectorType(ir.IntType(32), LANES)
        data = context.make_array(signature.args[0])(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), lanes.as_pointer())
        zeros = ir.Constant(lanes, None)
        single = builder.insert_element(zeros, values[2], ir.IntType(32)(0))
        repeated = builder.shuffle_vector(single, zeros, zeros)
        below = builder.icmp_signed("<", builder.load(address, align=4), repeated)
        return builder.zext(builder.bitcast(below, ir.IntType(LANES)), ir.IntType(64))

    return numba.int64(keys, numba.int64, numba.uint32), generate
