"""Runs of 32 uint16 values that a kernel handles as one, in whatever vector registers the processor has.

numba vectorises plain loops too, but entering such a loop costs more than the work on a short run. These functions
exist only inside kernels. Arrays must be contiguous, and are indexed as if flat. No index is checked.
"""

from collections.abc import Callable
from math import prod
from typing import Any, NewType, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

WIDTH = 32
Vector16 = NewType("Vector16", object)
Item = TypeVar("Item", bound=np.generic)

_CACHE_LINE = 64  # bytes
_NARROW, _WIDE = (ir.VectorType(ir.IntType(bits), WIDTH) for bits in (16, 32))
_ZEROS = _NARROW([0] * WIDTH)


def aligned_zeros(shape: tuple[int, ...], dtype: type[Item]) -> NDArray[Item]:
    """An array in which no run straddles two cache lines."""
    size = prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][:size].view(dtype).reshape(shape)


class _Vector16Type(types.Type):  # type: ignore[misc]
    pass


@register_model(_Vector16Type)
class _Vector16Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _NARROW)


_VECTOR16 = _Vector16Type("Vector16")


def _operation(result: Any, build: Callable[..., Any]) -> Any:
    """A function for kernels. `build` takes LLVM's builder and the arguments, with a pointer for each array."""

    def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
        values = [builder.extract_value(packed[0], index) for index in range(len(signature.args[0]))]
        for index, kind in enumerate(signature.args[0]):
            if isinstance(kind, types.Array):
                values[index] = context.make_array(kind)(context, builder, values[index]).data
        return build(builder, *values)

    return intrinsic(lambda _, *arguments: (result(types.StarArgTuple.from_types(arguments)), generate))


def _run(builder: Any, pointer: Any, index: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [index]), kind.as_pointer())


def _load(builder: Any, pointer: Any, index: Any, kind: Any = _NARROW) -> Any:
    return builder.load(_run(builder, pointer, index, kind), align=1)


def _store(builder: Any, pointer: Any, index: Any, values: Any) -> None:
    builder.store(values, _run(builder, pointer, index, values.type), align=1)


def _repeat(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_ZEROS, builder.trunc(number, _NARROW.element), ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _WIDE([0] * WIDTH))


def _where_above(builder: Any, one: Any, other: Any, values: Any, otherwise: Any = _ZEROS) -> Any:
    return builder.select(builder.icmp_unsigned(">", one, other), values, otherwise)


def _any_above(builder: Any, one: Any, other: Any) -> Any:
    bits = builder.bitcast(builder.icmp_unsigned(">", one, other), ir.IntType(WIDTH))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


def _update(method: Callable[..., Any]) -> Callable[..., None]:
    def build(builder: Any, pointer: Any, index: Any, values: Any) -> None:
        updated = method(builder, _load(builder, pointer, index, _WIDE), builder.zext(values, _WIDE))
        _store(builder, pointer, index, updated)

    return build


_Pairwise = Callable[[Vector16, Vector16], Vector16]
_Update = Callable[[NDArray[np.uint32], int, Vector16], None]

load: Callable[[NDArray[np.uint16], int], Vector16] = _operation(_VECTOR16, _load)
store: Callable[[NDArray[np.uint16], int, Vector16], None] = _operation(types.void, _store)
repeat: Callable[[int], Vector16] = _operation(_VECTOR16, _repeat)
plus: _Pairwise = _operation(_VECTOR16, ir.IRBuilder.add)
minus: _Pairwise = _operation(_VECTOR16, ir.IRBuilder.sub)
larger: _Pairwise = _operation(_VECTOR16, lambda builder, one, other: _where_above(builder, one, other, one, other))
smaller: _Pairwise = _operation(_VECTOR16, lambda builder, one, other: _where_above(builder, one, other, other, one))
# The third where the first is above the second, and 0 elsewhere.
where_above: Callable[[Vector16, Vector16, Vector16], Vector16] = _operation(_VECTOR16, _where_above)
any_above: Callable[[Vector16, Vector16], bool] = _operation(types.boolean, _any_above)
add_to: _Update = _operation(types.void, _update(ir.IRBuilder.add))
take_from: _Update = _operation(types.void, _update(ir.IRBuilder.sub))
