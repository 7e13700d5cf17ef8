"""Long histories, built quickly with fast-import and in-process signatures."""

import hashlib

from gates.repo import history, trees
from gates.repo.git import Repo
from gates.system import events
from gates.trust.record import Record, Reviewer, payload, serialise
from tests.signing import SoftKey, armoured
from tests.world import PANEL, POLICY

IDENTITY = "alice <alice@example.com> 1700000000 +0000"


def _import(clone, branch, commits):
    stream = []
    for number, files in enumerate(commits):
        message = f"Change {number}"
        stream.append(
            f"commit refs/heads/{branch}\ncommitter {IDENTITY}\ndata {len(message)}\n{message}\n"
        )
        stream += [
            f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}\n"
            for path, text in files.items()
        ]
    clone.git("fast-import", "--quiet", stdin="".join(stream))


def _edit(number):
    module = f"area{number % 20}/module{number % 400}"
    return {
        f"src/{module}.py": f"def value():\n    return {number}\n",
        f"tests/{module}_test.py": f"def test_value():\n    assert value() == {number}\n",
    }


def reviewed_history(clone, count, extra=lambda number: {}, first=None):
    """Fills a blank clone's `main` with a policy, then `count` commits that each hold the three agents' records.

    `extra(number)` gives more Record fields, and `first` more files for the first commit, whose id is returned.
    """
    key = SoftKey()
    signers = f'alice@example.com namespaces="gates-agent" {key.text}\n'
    commits = [
        {
            ".gates/policy.toml": POLICY,
            ".gates/allowed_signers": signers,
            **(first or {}),
        }
    ]
    commits += map(_edit, range(count))
    _import(
        clone, "bare", commits
    )  # The same trees without records: what the records sign.
    with Repo(str(clone.path), clone.machine.env) as repo:
        bare = history.commits(repo, "bare", None)
        diffs = trees.diff_commits(repo, [commit.id for commit in bare[1:]])
        for number, (parent, commit, files) in enumerate(
            zip(bare, bare[1:], diffs, strict=False)
        ):
            for name in PANEL:
                who, summary = (
                    Reviewer(name, "agent", "sonnet", "hook"),
                    "The tests cover both branches. " * 4,
                )
                verdict = (True, "no-brief", "pass", summary, (), events.now())
                record = Record(
                    commit.tree,
                    parent.tree,
                    parent.id,
                    False,
                    files,
                    who,
                    *verdict,
                    **extra(number),
                )
                commits[number + 1][record.path] = serialise(
                    record, key.sign("gates-agent", payload(record))
                ).decode()
    _import(clone, "main", commits)
    clone.git("branch", "-D", "bare")
    clone.git("repack", "-adfq")
    clone.git("reset", "-q", "--hard")
    return clone.git("rev-list", "--max-parents=0", "main")


def signed_history(clone, count):
    """Fills a blank clone's `main` with SSH-signed commits, for `git log --format=%G?` to verify."""
    key, parent, paths = SoftKey(), "", []
    tree = clone.git("hash-object", "-w", "-t", "tree", "--stdin")
    for number in range(count):
        head = f"tree {tree}\n{parent}author {IDENTITY}\ncommitter {IDENTITY}\n"
        signature = (
            armoured(key.sign("git", f"{head}\nChange {number}\n".encode()))
            .strip()
            .replace("\n", "\n ")
        )
        text = f"{head}gpgsig {signature}\n\nChange {number}\n"
        paths.append(f".git/signed/{number}")
        clone.write({paths[-1]: text})
        parent = f"parent {hashlib.sha1(f'commit {len(text)}{chr(0)}{text}'.encode()).hexdigest()}\n"
    written = clone.git(
        "hash-object", "-w", "-t", "commit", "--stdin-paths", stdin="\n".join(paths)
    ).split()
    clone.git("update-ref", "refs/heads/main", written[-1])
    clone.git("repack", "-adq")
    clone.write({".git/signers": f"alice@example.com {key.text}\n"})
    clone.git("config", "gpg.ssh.allowedSignersFile", str(clone.path / ".git/signers"))
