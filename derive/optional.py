"""JAX is left out of the install on systems for which it has no wheels."""

from importlib.util import find_spec

from derive.errors import InputError

WITHOUT_JAX = "JAX is not installed, so it has not recomputed the derivatives; the verdicts do not rest on it"


def has_jax() -> bool:
    return find_spec("jax") is not None


def require_jax(feature: str) -> None:
    """Raises InputError, naming `feature`, unless JAX is installed."""
    if not has_jax():
        raise InputError(
            f"{feature} needs JAX, which is not installed: run 'pip install jax' "
            "(JAX has no wheels for Intel Macs or Windows on ARM)"
        )
