"""Running git's plumbing and reading its objects. Hooks import this: keep it light."""

import os
import subprocess
from collections.abc import Generator, Mapping, Sequence
from typing import IO, NamedTuple, Self

PIPE = subprocess.PIPE
_CHUNK = 1 << 20
# Replace refs and grafts would change what history says, and Magit's literal pathspecs
# what ours mean.
_AS_WRITTEN = {
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": "",
    "GIT_LITERAL_PATHSPECS": "0",
}
_WHERE_ARE_WE = (
    *("rev-parse", "--path-format=absolute"),
    *("--show-toplevel", "--git-dir", "--git-common-dir", "--git-path", "index"),
    "--show-object-format",
)
# Without the threshold, git unpacks a whole blob before it sends the first byte.
_CAT_FILE = ("-c", "core.bigFileThreshold=4m", "cat-file")
_STOPPED_EARLY = "git cat-file stopped early. Check the repository with: git fsck"


class GitError(Exception):
    """git could not answer, so nothing can be decided."""


class Object(NamedTuple):
    id: str
    type: str
    data: bytes


class _Header(NamedTuple):
    id: str
    type: str
    size: int


def _start(
    cwd: str, env: Mapping[str, str], args: Sequence[str], stderr: int = PIPE
) -> subprocess.Popen[bytes]:
    if "GIT_INDEX_FILE" in env:
        # Writing a copy of a split index could expire the shared half of the real one.
        args = ["-c", "splitIndex.sharedIndexExpire=never", *args]
    try:
        return subprocess.Popen(
            ["git", *args], cwd=cwd, env=env, stdin=PIPE, stdout=PIPE, stderr=stderr
        )
    except OSError as error:
        raise GitError(
            f"Cannot run git in {cwd}: {error.strerror}. "
            "gates needs git 2.38 or later on PATH."
        ) from error


def _subcommand(args: Sequence[str]) -> str:
    words = (word for word in args if not word.startswith("-"))
    return next(word for word in words if word.replace("-", "").isalpha())


def _finish(
    process: subprocess.Popen[bytes],
    args: Sequence[str],
    stdin: bytes = b"",
    ok: Sequence[int] = (0,),
) -> bytes:
    out, err = process.communicate(stdin)
    if process.returncode not in ok:
        cause = err.decode(errors="replace").strip() or process.returncode
        raise GitError(f"git {_subcommand(args)} failed: {cause}")
    return out


def _missing(object_id: str) -> GitError:
    return GitError(
        f"Object {object_id} is missing from this clone. "
        "Fetch it with: git fetch --refetch"
    )


def _next_header(stream: IO[bytes]) -> _Header | None:
    """None where git knows no such object."""
    words = stream.readline().split()
    if not words:
        raise GitError(_STOPPED_EARLY)
    if not words[-1].isdigit():
        return None
    return _Header(words[0].decode(), words[1].decode(), int(words[2]))


def _take(stream: IO[bytes], size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise GitError(_STOPPED_EARLY)
    return data


def _chunks(stream: IO[bytes], size: int) -> Generator[bytes, None, None]:
    for left in range(size, 0, -_CHUNK):
        yield _take(stream, min(left, _CHUNK))


def _kept_size(header: _Header, limit: int | None) -> int:
    return header.size if limit is None else min(header.size, limit + 1)


def _skip_rest(stream: IO[bytes], unread: int) -> None:
    """Reads past the end of an object, and the newline after it."""
    for _ in _chunks(stream, unread + 1):
        pass


def _next_object(stream: IO[bytes], limit: int | None) -> Object | None:
    header = _next_header(stream)
    if header is None:
        return None
    data = _take(stream, _kept_size(header, limit))
    _skip_rest(stream, header.size - len(data))
    return Object(header.id, header.type, data)


def contents(path: str) -> bytes:
    """Of one of git's own files. Empty if there is none."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return b""


def _as_listed(key: str) -> str:
    """git lists a key in lower case, but for its middle: `branch.Topic.remote`."""
    section, *middle, name = key.split(".")
    return ".".join([section.lower(), *middle, name.lower()])


class Repo:
    """One work tree, found as git would find it from `cwd` and `env`."""

    def __init__(self, cwd: str = ".", env: Mapping[str, str] | None = None) -> None:
        self.env = {**(os.environ if env is None else env), **_AS_WRITTEN}
        try:
            answer = _finish(_start(cwd, self.env, _WHERE_ARE_WE), _WHERE_ARE_WE)
        except GitError as error:
            raise GitError(
                f"{error}\nRun gates inside a git work tree, with git 2.38 or later."
            ) from error
        lines = os.fsdecode(answer).split("\n")
        self.top, self.git_dir, self.common_dir, self.index, self.algorithm = lines[:5]
        # It may be relative to `cwd`, and we run git from the top.
        if "GIT_DIR" in self.env:
            self.env.update(GIT_DIR=self.git_dir, GIT_WORK_TREE=self.top)
        self._reader: subprocess.Popen[bytes] | None = None
        self._settings: dict[str, str] | None = None
        self._own_config = b""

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

    def settings(self) -> Mapping[str, str]:
        """Each key's last value. git is asked again once the clone's config changes."""
        own_config = contents(os.path.join(self.common_dir, "config"))
        if self._settings is None or own_config != self._own_config:
            entries = self.names("config", "-z", "--list")
            pairs = (entry.partition("\n") for entry in entries)
            self._settings = {key: value for key, _, value in pairs}
            self._own_config = own_config
        return self._settings

    def config(self, key: str) -> str | None:
        return self.settings().get(_as_listed(key)) or None

    def config_path(self, key: str) -> str | None:
        """A setting that names a file, with `~` expanded."""
        return self.config(key) and self.maybe("config", "--type=path", "--get", key)

    def config_flag(self, key: str) -> bool | None:
        """git has many ways to write true and false."""
        if _as_listed(key) not in self.settings():
            return None
        return self.text("config", "--type=bool", "--get", key) == "true"

    def remote_names(self) -> list[str]:
        sections = {key.rpartition(".")[0] for key in self.settings()}
        remotes = [name for name in sections if name.startswith("remote.")]
        return sorted(name.removeprefix("remote.") for name in remotes)

    def _cat_file(self, *options: str) -> subprocess.Popen[bytes]:
        # Nobody would drain its warnings, and a full pipe would hang it.
        return _start(self.top, self.env, [*_CAT_FILE, *options], subprocess.DEVNULL)

    def _ask(self, command: str, name: str) -> IO[bytes]:
        """Sends one line to the long-lived reader, and gives the stream to read."""
        if self._reader is None:
            self._reader = self._cat_file("--batch-command")
        assert self._reader.stdin and self._reader.stdout
        self._reader.stdin.write(os.fsencode(f"{command} {name}\n"))
        self._reader.stdin.flush()
        return self._reader.stdout

    def _drop_reader(self) -> None:
        if self._reader:
            with self._reader:
                self._reader.kill()
            self._reader = None

    def read(self, name: str, limit: int | None = None) -> Object | None:
        """An object by id, `HEAD`, `TREE:path` or the like. Not for threads.

        Of an object over `limit`, only enough is read to show that it is.
        """
        if "\n" in name:
            return None
        stream = self._ask("contents", name)
        header = _next_header(stream)
        if header is None:
            return None
        data = _take(stream, _kept_size(header, limit))
        unread = header.size - len(data)
        if unread > _CHUNK:  # A new reader costs less than waiting for the rest.
            self._drop_reader()
        else:
            _skip_rest(stream, unread)
        return Object(header.id, header.type, data)

    def blob(self, object_id: str, limit: int | None = None) -> bytes:
        found = self.read(object_id, limit)
        if found is None:
            raise _missing(object_id)
        return found.data

    def size(self, object_id: str) -> int:
        """In bytes. The object is not unpacked."""
        header = _next_header(self._ask("info", object_id))
        if header is None:
            raise _missing(object_id)
        return header.size

    def stream(self, object_id: str) -> Generator[bytes, None, None]:
        """A blob of any size, a megabyte at a time."""
        size = self.size(object_id)
        with self._cat_file("blob", object_id) as process:
            assert process.stdout
            try:
                yield from _chunks(process.stdout, size)
            finally:
                process.kill()

    def read_many(
        self, ids: Sequence[str], limit: int | None = None
    ) -> Generator[Object | None, None, None]:
        """Objects in the order asked for. git unpacks one while the last is used."""
        import threading

        def feed(sink: IO[bytes]) -> None:
            try:
                with sink:
                    sink.write("".join(f"{object_id}\n" for object_id in ids).encode())
            except BrokenPipeError:
                pass  # The caller stopped reading.

        with self._cat_file("--batch", "--buffer") as process:
            assert process.stdout
            feeder = threading.Thread(target=feed, args=(process.stdin,))
            feeder.start()
            try:
                for _ in ids:
                    yield _next_object(process.stdout, limit)
            finally:
                process.kill()
                feeder.join()
