"""Compile a long loop of scalar arithmetic into one native function."""

from collections.abc import Callable
from typing import Any

from workbench.flow.compiled import load_jax


def as_one_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """`jax.jit(function)`, with two hints to the compiler that change its speed and not its results.

    XLA is made for large arrays. It cuts a loop's body into kernels and schedules each one at each
    step, which for scalars costs more than the arithmetic. It spares only loops that it marks as
    small, so we mark ours. Its fusion pass would repeat shared terms for each of their users.
    """
    jax = load_jax()
    from jax.experimental.xla_metadata import set_xla_metadata

    if jax.default_backend() != "cpu":
        return jax.jit(function)

    def marked(*arguments: Any) -> Any:
        return set_xla_metadata(jax.jit(function)(*arguments), xla_cpu_small_call="true", inlineable="false")

    return jax.jit(marked, compiler_options={"xla_disable_hlo_passes": "fusion"})
