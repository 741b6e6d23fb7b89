"""Ctrl-C reaches only the main thread. Long loops ask here whether their own should end too."""

from contextvars import ContextVar
from threading import Event

abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)


def stop_if_abandoned() -> None:
    if (event := abandoned.get()) and event.is_set():
        raise KeyboardInterrupt
