"""Locks, ancestors, scratch folders and shallow clones."""

import os
import sys

import pytest

from gates.repo import shallow
from gates.repo.git import Repo
from gates.repo.scratch import scratch_checkout
from gates.system import lineage, temporary
from gates.system.locks import Lock, is_locked, lock


def test_a_lock_is_held_until_it_is_released(tmp_path):
    folder = str(tmp_path / "new")
    assert not is_locked(folder)
    with lock(folder):
        assert is_locked(folder)
        with pytest.raises(BlockingIOError):
            Lock(folder, wait=False)
    assert not is_locked(folder)


@pytest.mark.skipif(sys.platform != "linux", reason="compares /proc with psutil")
def test_ancestors_are_read_alike_on_every_platform(monkeypatch):
    from_proc = next(lineage.ancestor_commands())
    import psutil  # noqa: F401  It reads the platform as it loads.

    monkeypatch.setattr(sys, "platform", "darwin")
    assert " ".join(next(lineage.ancestor_commands())) == " ".join(from_proc)


def test_only_abandoned_scratch_folders_are_removed(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    project = str(tmp_path / "project")
    abandoned, kept = tmp_path / f"{temporary.PREFIX}old", tmp_path / "kept"
    abandoned.mkdir()
    (kept / "inner").mkdir(parents=True)
    (tmp_path / f"{temporary.PREFIX}link").symlink_to(kept)
    with temporary.private_folder(outside=project) as live:
        temporary.remove_abandoned(outside=project)
        assert os.listdir(live) == []
    assert not os.path.exists(live)
    assert not abandoned.exists()
    assert (kept / "inner").exists()


def test_a_scratch_checkout_leaves_out_the_records(blank):
    blank.commit({".reviews/a/b.json": "{}", "src/.reviews": "", "z": ""})
    with Repo(str(blank.path)) as repo, scratch_checkout(repo, "HEAD") as folder:
        assert sorted(os.listdir(folder)) == ["src", "z"]
        assert os.listdir(f"{folder}/src") == [".reviews"]


@pytest.mark.parametrize("depth", [1, 2])
def test_history_is_cut_only_where_a_parent_is_missing(blank, alice, tmp_path, depth):
    blank.commit({"a": "1"})
    tip = blank.commit({"a": "2"})
    clone = alice.clone(blank.path.as_uri(), tmp_path / "cut", f"--depth={depth}")
    with Repo(str(clone.path)) as repo:
        assert shallow.cut_commits(repo) == ({tip} if depth == 1 else set())
