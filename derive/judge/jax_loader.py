"""The way in to `jax_witness` for a process that may never need JAX, or that sends the work to another."""

from __future__ import annotations

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from derive.algebra.claims import Claim


def warm_up() -> None:
    """For a worker that does nothing else."""
    os.environ["JAX_DISABLE_MOST_OPTIMIZATIONS"] = "1"  # what XLA still compiles runs once, on a few numbers
    import_module("derive.judge.jax_witness")


def largest_error(claim: Claim) -> float | None:
    from derive.judge import jax_witness

    return jax_witness.largest_error(claim)
