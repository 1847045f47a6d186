"""The lock of a Merkle tree."""

import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager


class TreeLock:
    """Keeps threads from a tree that is changing, and a forked child from one left half changed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._is_changing = False
        self._is_torn = False
        _LOCKS.add(self)

    def __enter__(self) -> None:
        if self._is_torn:
            raise RuntimeError(
                "this process was forked while another thread was in the tree's extend(), "
                "so its copy is incomplete: fork before or after that call"
            )
        self._lock.acquire()

    def __exit__(self, *exception: object) -> None:
        self._lock.release()

    @contextmanager
    def changing(self) -> Iterator[None]:
        with self:
            try:
                self._is_changing = True
                yield
            finally:
                self._is_changing = False

    def after_fork(self) -> None:
        """The thread that held the lock is not in the child, and would never release it."""
        self._is_torn = self._is_changing
        self._lock = threading.Lock()


_LOCKS: "weakref.WeakSet[TreeLock]" = weakref.WeakSet()


def _after_fork() -> None:
    for lock in _LOCKS:
        lock.after_fork()


os.register_at_fork(after_in_child=_after_fork)
