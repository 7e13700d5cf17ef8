"""The one lock between processes. The system drops it however its holder ends.

Windows has no `fcntl`, so it is imported late: commands that take no lock work there.
"""

import os

# A file inside the folder, since NFS locks only what is open for writing.
_LOCK_FILE = "lock"


class Lock:
    """Locks a folder that exists, until `release` or the end of a `with` block.

    Without `wait`, raises BlockingIOError if someone else holds the lock.
    """

    def __init__(self, folder: str, wait: bool = True) -> None:
        import fcntl

        how = fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB
        self._file = open(os.path.join(folder, _LOCK_FILE), "ab")  # noqa: SIM115
        try:
            fcntl.flock(self._file, how)
        except BaseException:
            self.release()
            raise

    def release(self) -> None:
        self._file.close()

    def __enter__(self) -> "Lock":
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


def lock(folder: str) -> Lock:
    """Makes the folder if it is missing, and waits for its lock."""
    os.makedirs(folder, exist_ok=True)
    return Lock(folder)


def is_locked(folder: str) -> bool:
    import fcntl

    try:
        with open(os.path.join(folder, _LOCK_FILE), "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
