"""Running git's plumbing and reading its objects. Hooks import this, so it stays light."""

import os
import subprocess
from collections.abc import Generator, Mapping, Sequence
from typing import IO, NamedTuple, Self

PIPE = subprocess.PIPE
_CHUNK = 1 << 20
# Replace refs and grafts would change what history says, and Magit's literal pathspecs what ours mean.
_AS_WRITTEN = {
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": "",
    "GIT_LITERAL_PATHSPECS": "0",
}


class GitError(Exception):
    """git could not answer, so nothing can be decided."""


class Object(NamedTuple):
    id: str
    type: str
    data: bytes


def _start(
    cwd: str, env: Mapping[str, str], args: Sequence[str], stderr: int = PIPE
) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            ["git", *args], cwd=cwd, env=env, stdin=PIPE, stdout=PIPE, stderr=stderr
        )
    except OSError as error:
        raise GitError(
            f"Cannot run git in {cwd}: {error.strerror}. gates needs git 2.38 or later on PATH."
        ) from error


def _finish(
    process: subprocess.Popen[bytes],
    args: Sequence[str],
    stdin: bytes,
    ok: Sequence[int],
) -> bytes:
    out, err = process.communicate(stdin)
    if process.returncode not in ok:
        name = next(
            word for word in args if word.replace("-", "").isalpha() and word[0] != "-"
        )
        raise GitError(
            f"git {name} failed: {err.decode(errors='replace').strip() or process.returncode}"
        )
    return out


def _next_object(stream: IO[bytes], limit: int | None) -> Object | None:
    header = stream.readline().split()
    if not header:
        raise GitError(
            "git cat-file stopped early. Check the repository with: git fsck"
        )
    if not header[-1].isdigit():
        return None
    size = int(header[2])
    data = stream.read(size if limit is None else min(size, limit + 1))
    for left in range(size + 1 - len(data), 0, -_CHUNK):  # the rest, and a newline
        stream.read(min(left, _CHUNK))
    return Object(header[0].decode(), header[1].decode(), data)


class Repo:
    """One work tree, found as git would find it from `cwd` and `env`."""

    def __init__(self, cwd: str = ".", env: Mapping[str, str] | None = None) -> None:
        self.env = {**(os.environ if env is None else env), **_AS_WRITTEN}
        query = [
            "rev-parse",
            "--path-format=absolute",
            "--show-toplevel",
            "--git-dir",
            "--git-common-dir",
        ]
        query += ["--git-path", "index", "--show-object-format"]
        try:
            answer = _finish(_start(cwd, self.env, query), query, b"", (0,))
        except GitError as error:
            raise GitError(
                f"{error}\nRun gates inside a git work tree, with git 2.38 or later."
            ) from error
        self.top, self.git_dir, self.common_dir, self.index, self.algorithm = (
            os.fsdecode(answer)[:-1].split("\n")[:5]
        )
        if (
            "GIT_DIR" in self.env
        ):  # It may be relative to `cwd`, and we run git from the top.
            self.env.update(GIT_DIR=self.git_dir, GIT_WORK_TREE=self.top)
        self._reader: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._reader:
            self._reader.communicate()
            self._reader = None

    def start(
        self, *args: str, env: Mapping[str, str] | None = None
    ) -> subprocess.Popen[bytes]:
        return _start(self.top, {**self.env, **(env or {})}, args)

    def run(
        self,
        *args: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        ok: Sequence[int] = (0,),
    ) -> bytes:
        return _finish(self.start(*args, env=env), args, stdin, ok)

    def text(
        self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> str:
        return os.fsdecode(self.run(*args, stdin=stdin, env=env)).removesuffix("\n")

    def maybe(self, *args: str) -> str | None:
        """The answer of a command that exits 1 for "there is none"."""
        return os.fsdecode(self.run(*args, ok=(0, 1))).removesuffix("\n") or None

    def names(self, *args: str) -> list[str]:
        """The answer of a command that was given -z."""
        return os.fsdecode(self.run(*args)).split("\0")[:-1]

    def config(self, key: str) -> str | None:
        return self.maybe("config", "--get", key)

    def _cat_file(self, *options: str) -> subprocess.Popen[bytes]:
        """Nobody would drain its warnings, and a full pipe would hang it."""
        return _start(
            self.top, self.env, ["cat-file", "--batch", *options], subprocess.DEVNULL
        )

    def read(self, name: str, limit: int | None = None) -> Object | None:
        """An object by id, `HEAD`, `TREE:path` or the like, through one long-lived process. Not for threads.

        Of an object over `limit`, only enough is kept to show that it is.
        """
        if "\n" in name:
            return None
        self._reader = reader = self._reader or self._cat_file()
        assert reader.stdin and reader.stdout
        reader.stdin.write(os.fsencode(name) + b"\n")
        reader.stdin.flush()
        return _next_object(reader.stdout, limit)

    def blob(self, object_id: str, limit: int | None = None) -> bytes:
        found = self.read(object_id, limit)
        if found is None:
            raise GitError(
                f"Object {object_id} is missing from this clone. Fetch it with: git fetch --refetch"
            )
        return found.data

    def read_many(
        self, ids: Sequence[str], limit: int | None = None
    ) -> Generator[Object | None, None, None]:
        """Objects in the order asked for, streamed: git unpacks the next while the caller works."""
        import threading

        def feed(sink: IO[bytes]) -> None:
            try:
                with sink:
                    sink.write("".join(f"{object_id}\n" for object_id in ids).encode())
            except BrokenPipeError:
                pass  # The caller stopped reading.

        with self._cat_file("--buffer") as process:
            assert process.stdout
            feeder = threading.Thread(target=feed, args=(process.stdin,))
            feeder.start()
            try:
                for _ in ids:
                    yield _next_object(process.stdout, limit)
            finally:
                process.kill()
                feeder.join()
