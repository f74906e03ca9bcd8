"""The math dialect: functions of numbers, as in C's `math.h`."""

from functools import partial

from irkit.dialects.scalar import BOOL, FLOAT, INTEGER_OR_INDEX, define_ops

on_floats = partial(define_ops, "math", takes=[FLOAT], gives=[FLOAT], inherent=("fastmath",))
on_floats("absf ceil floor round roundeven trunc sqrt rsqrt cbrt exp exp2 expm1 log log2 log10 log1p erf erfc")
on_floats("sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh")
on_floats("atan2 copysign powf", takes=[FLOAT, FLOAT])
on_floats("fma", takes=[FLOAT, FLOAT, FLOAT])
on_floats("fpowi", takes=[FLOAT, INTEGER_OR_INDEX], second=[1])
on_floats("sincos", gives=[FLOAT, FLOAT])
on_floats("isfinite isinf isnan isnormal", gives=[BOOL])

define_ops("math", "absi ctlz cttz ctpop", takes=[INTEGER_OR_INDEX], gives=[INTEGER_OR_INDEX])
define_ops("math", "ipowi", takes=[INTEGER_OR_INDEX] * 2, gives=[INTEGER_OR_INDEX])
