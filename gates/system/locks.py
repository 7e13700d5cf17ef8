"""The one lock between processes. The system drops it however its holder ends.

Windows has no `fcntl`, so it is imported late: commands that take no lock work there.
"""

import os


class Lock:
    """Locks a folder that exists, until `release` or the end of a `with` block.

    Without `wait`, raises BlockingIOError if someone else holds the lock. Any number
    may hold it `shared` at once.
    """

    def __init__(self, folder: str, wait: bool = True, shared: bool = False) -> None:
        import fcntl

        how = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        if not wait:
            how |= fcntl.LOCK_NB
        self._handle: int | None = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            fcntl.flock(self._handle, how)
        except BaseException:
            self.release()
            raise

    def release(self) -> None:
        if self._handle is not None:
            os.close(self._handle)
            self._handle = None

    def __enter__(self) -> "Lock":
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


def lock(folder: str) -> Lock:
    """Makes the folder if it is missing, and waits for its lock."""
    os.makedirs(folder, exist_ok=True)
    return Lock(folder)


def is_locked(folder: str) -> bool:
    try:
        Lock(folder, wait=False, shared=True).release()
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
