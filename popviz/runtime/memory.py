"""Refuse work that cannot fit in memory before it starts."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import psutil

from popviz.errors import InputError

CGROUP_LIMITS = (
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
)
OWN_CGROUPS = Path("/proc/self/cgroup")
_ALWAYS_FITS = 64 * 2**20
# Threads, BLAS and the compiler reserve addresses that they never fill, and `ulimit` counts those.
_RESERVED_LATER = 256 * 2**20


def free_memory() -> int:
    """Bytes this process can still take: the machine's, or less under a container or `ulimit`."""
    used = psutil.Process().memory_info()
    free = [psutil.virtual_memory().available, *(limit - used.rss for limit in _cgroup_limits())]
    if sys.platform == "linux":  # Other systems do not enforce these limits.
        for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := psutil.Process().rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                free.append(limit - taken - _RESERVED_LATER)
    return max(int(min(free)), 0)


def _cgroup_limits() -> Iterator[int]:
    """A container's limit is at the root; a batch job's is on its own group or one above it."""
    lines = OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else []
    entries = (line.split(":", 2) for line in lines)
    own = [Path(group.lstrip("/")) for _, kinds, group in entries if kinds in ("", "memory")]
    for group in {Path(), *own, *(above for one in own for above in one.parents)}:
        for root in CGROUP_LIMITS:
            path = root.parent / group / root.name
            if os.access(path, os.R_OK) and (limit := path.read_text().strip()).isdigit():
                yield int(limit)


def require_memory(n_bytes: float, job: str, remedy: str) -> None:
    """Raise an `InputError` with both figures when `job` needs more memory than is free."""
    if n_bytes > _ALWAYS_FITS and n_bytes > (free := free_memory()):
        raise InputError(
            f"{job} needs about {n_bytes / 1e9:,.1f} GB of memory, "
            f"but only {free / 1e9:,.1f} GB is free. {remedy}"
        )
