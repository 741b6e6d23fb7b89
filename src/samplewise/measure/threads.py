"""Holds native libraries to one thread: more would oversubscribe workers, and change the rounding."""

import ctypes
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache

from threadpoolctl import LibController, ThreadpoolController, register


class _LightGbm(LibController):
    """LightGBM counts the cores itself, whatever OpenMP is told, but has a cap of its own. -1 is no cap."""

    user_api = internal_api = "lightgbm"
    filename_prefixes = ("lib_lightgbm",)
    check_symbols = ("LGBM_SetMaxThreads",)

    def get_num_threads(self) -> int:
        count = ctypes.c_int()
        self.dynlib.LGBM_GetMaxThreads(ctypes.byref(count))
        return count.value

    def set_num_threads(self, num_threads: int) -> None:
        self.dynlib.LGBM_SetMaxThreads(num_threads)

    def get_version(self) -> None:
        return None


register(_LightGbm)


@lru_cache(maxsize=1)
def _controller(modules_loaded: int) -> ThreadpoolController:
    """Finding the native libraries takes milliseconds, so it is repeated only after new imports."""
    return ThreadpoolController()


class _OneThread:
    """OpenMP's limit belongs to a thread. The other limits belong to the process, so the last to leave lifts them.

    It also puts back the warning filters, which threads that catch warnings restore in the wrong order.
    """

    def __init__(self) -> None:
        self._lock, self._inside, self._shared = threading.Lock(), 0, ExitStack()
        self._limited: ThreadpoolController | None = None

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            controller = _controller(len(sys.modules))
            if not self._inside:
                self._shared.enter_context(warnings.catch_warnings())
            if not self._inside or controller is not self._limited:
                self._shared.enter_context(controller.select(user_api=["blas", "lightgbm"]).limit(limits=1))
            self._inside, self._limited = self._inside + 1, controller
        try:
            with controller.select(user_api="openmp").limit(limits=1):
                yield
        finally:
            with self._lock:
                self._inside -= 1
                if not self._inside:
                    self._shared.close()


one_thread = _OneThread()
