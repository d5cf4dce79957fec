"""Settings for a process that runs for months and must answer within milliseconds."""

import ctypes
import gc
import platform
import sys

SWITCH_INTERVAL = 0.0005  # seconds for which a busy thread may keep a frame waiting
LARGE_BLOCK = 1024 * 1024
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # of malloc.h


def tune_the_interpreter() -> None:
    sys.setswitchinterval(SWITCH_INTERVAL)
    gc.freeze()  # a full collection of all that is imported would stall a frame
    if platform.libc_ver()[0] == "glibc":
        # Left alone, these limits grow with one huge message, and its memory is kept for good.
        for limit in _M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD:
            ctypes.CDLL(None).mallopt(limit, LARGE_BLOCK)
