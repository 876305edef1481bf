"""The limit on a worker's memory."""

import sys
from contextlib import suppress

MEMORY_BYTES = 2_000_000_000


def limit_memory() -> None:
    """On Linux, a process that outgrows the limit then fails alone, where it might have taken the machine with it."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
