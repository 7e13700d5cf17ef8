"""Scenes are built once and copied.

    @pytest.fixture
    @built_once
    def reviewed(team, bob):
        team.stage(FEATURE)
        team.by(bob).approve()
        return team

A function under `built_once` runs the first time. A later test that calls it with
equal arguments, and with the same files in its `tmp_path`, gets a copy of what it
did: to those files, to the `env` of the machines that it was given, and its result.
So it must have no other effect, and its arguments and result must pickle.
"""

import functools
import hashlib
import io
import os
import pickle
import shutil
import stat
import zlib
from pathlib import Path
from typing import NamedTuple


class Entry(NamedTuple):
    mode: int
    content: bytes  # a link's target, or nothing for a folder
    modified: int


class Scene(NamedTuple):
    removed: list[str]
    written: dict[str, Entry]
    result: bytes  # a pickle of the result and the machines' environments


class Stage:
    """The running test's folder. All of them have paths of one length."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.path = os.fsencode(folder)
        self.placeholder = b"<the test's folder>".ljust(len(self.path), b"_")
        # Building the same scene twice in one test must give, say, a new key.
        self.used = set()

    def portable(self, data):
        return data.replace(self.path, self.placeholder)

    def local(self, data):
        return data.replace(self.placeholder, self.path)

    def read(self, folder=""):
        """Everything in the folder, parents first."""
        entries = {}
        for name in sorted(os.listdir(f"{self.folder}/{folder}")):
            path = f"{self.folder}/{folder}{name}"
            status = os.lstat(path)
            content = self.portable(_content(path, status.st_mode))
            entries[folder + name] = Entry(status.st_mode, content, status.st_mtime_ns)
            if stat.S_ISDIR(status.st_mode):
                entries |= self.read(f"{folder}{name}/")
        return entries

    def write(self, name, entry):
        path = f"{self.folder}/{name}"
        if stat.S_ISDIR(entry.mode):
            os.makedirs(path, exist_ok=True)
        elif stat.S_ISLNK(entry.mode):
            os.symlink(self.local(entry.content), path)
            return
        else:
            with open(path, "wb") as file:
                file.write(self.local(entry.content))
            os.utime(path, ns=(entry.modified, entry.modified))
        os.chmod(path, stat.S_IMODE(entry.mode))

    def remove(self, name):
        path = self.folder / name
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)

    def can_copy(self, name, entry):
        """Not a socket or a pipe, nor a git object that holds this folder's path."""
        if not stat.S_ISREG(entry.mode):
            return stat.S_ISDIR(entry.mode) or stat.S_ISLNK(entry.mode)
        if "/objects/" not in name:
            return True
        try:
            return self.path not in zlib.decompress(entry.content)
        except zlib.error:
            return True


stage = None  # set for each test by conftest.py
_scenes = {}


def _content(path, mode):
    if stat.S_ISLNK(mode):
        return os.fsencode(os.readlink(path))
    if not stat.S_ISREG(mode):
        return b""
    with open(path, "rb", buffering=0) as file:
        return file.read()


def _dump(value, given=()):
    """A pickle, in which each of the objects `given` stands for itself."""
    places = {id(each): place for place, each in enumerate(given)}
    data = io.BytesIO()
    pickler = pickle.Pickler(data)
    pickler.persistent_id = lambda each: places.get(id(each))
    pickler.dispatch_table = {type(Path()): lambda path: (Path, (str(path),))}
    pickler.dump(value)
    return stage.portable(data.getvalue())


def _load(data, given):
    unpickler = pickle.Unpickler(io.BytesIO(stage.local(data)))
    unpickler.persistent_load = given.__getitem__
    return unpickler.load()


def _key(build, arguments, files):
    digest = hashlib.sha1(_dump(arguments))
    for name, entry in files.items():
        digest.update(os.fsencode(f"{name} {entry.mode} {len(entry.content)} "))
        digest.update(entry.content)
    return build, digest.digest()


def _changes(before, after):
    """The names to remove, and then the entries to write."""
    written = {}
    for name, entry in after.items():
        old = before.get(name)
        same_folder = old and stat.S_ISDIR(old.mode) and old.mode == entry.mode
        if old != entry and not same_folder:
            written[name] = entry
    removed = [name for name in before if name not in after]
    for name in written.keys() & before.keys():
        if not (stat.S_ISDIR(before[name].mode) and stat.S_ISDIR(after[name].mode)):
            removed.append(name)
    return sorted(removed, reverse=True), written


def built_once(build):
    @functools.wraps(build)
    def build_or_copy(*args, **named):
        values = (*args, *named.values())
        clones = [each for each in values if hasattr(each, "machine")]
        machines = [each for each in values if hasattr(each, "email")]
        machines += [clone.machine for clone in clones]
        folders = [each.path for each in clones] + [each.home for each in machines]
        if not stage or not all(f.is_relative_to(stage.folder) for f in folders):
            return build(*args, **named)

        before = stage.read()
        key = _key(build, (args, named), before)
        if key in stage.used:
            return build(*args, **named)
        stage.used.add(key)
        if key in _scenes:
            return _copy(_scenes[key], clones, machines)

        result = build(*args, **named)
        removed, written = _changes(before, stage.read())
        if all(stage.can_copy(name, entry) for name, entry in written.items()):
            environments = [machine.env for machine in machines]
            pickled = _dump((result, environments), clones + machines)
            _scenes[key] = Scene(removed, written, pickled)
        return result

    return build_or_copy


def _copy(scene, clones, machines):
    for name in scene.removed:
        stage.remove(name)
    for name, entry in scene.written.items():
        stage.write(name, entry)
    result, environments = _load(scene.result, clones + machines)
    for machine, env in zip(machines, environments, strict=True):
        machine.env = env
    return result
