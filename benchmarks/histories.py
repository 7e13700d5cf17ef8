"""Long histories, built quickly with fast-import and in-process signatures."""

import hashlib
import itertools

from gates.repo import history, trees
from gates.repo.git import Repo
from gates.system import events
from gates.trust.record import Record, Reviewer, payload, serialise
from tests.signing import SoftKey, armoured
from tests.world import PANEL, POLICY

IDENTITY = "alice <alice@example.com> 1700000000 +0000"


def _data(text):
    return f"data {len(text.encode())}\n{text}\n"


def _import(clone, branch, commits):
    """Each of `commits` maps the paths that it writes to their text."""
    stream = []
    for number, files in enumerate(commits):
        stream.append(f"commit refs/heads/{branch}\ncommitter {IDENTITY}\n")
        stream.append(_data(f"Change {number}"))
        for path, text in files.items():
            stream.append(f"M 100644 inline {path}\n{_data(text)}")
    clone.git("fast-import", "--quiet", stdin="".join(stream))


def _edit(number):
    module = f"area{number % 20}/module{number % 400}"
    test = f"def test_value():\n    assert value() == {number}\n"
    return {
        f"src/{module}.py": f"def value():\n    return {number}\n",
        f"tests/{module}_test.py": test,
    }


def _approvals(key, parent, commit, files, more_fields):
    """The panel's signed records of one commit, by path."""
    records = {}
    for name in PANEL:
        record = Record(
            tree=commit.tree,
            base_tree=parent.tree,
            base_commit=parent.id,
            branch=False,
            files=files,
            reviewer=Reviewer(name, "agent", "sonnet", "hook"),
            approved=True,
            spec="no-brief",
            quality="pass",
            summary="The tests cover both branches. " * 4,
            findings=(),
            time=events.now(),
            **more_fields,
        )
        signature = key.sign("gates-agent", payload(record))
        records[record.path] = serialise(record, signature).decode()
    return records


def reviewed_history(clone, count, extra=lambda number: {}, first=None):
    """Fills a blank clone's `main` with a policy, then `count` reviewed commits.

    `extra(number)` gives more Record fields, and `first` more files for the first
    commit, whose id is returned.
    """
    key = SoftKey()
    signers = f'alice@example.com namespaces="gates-agent" {key.text}\n'
    adoption = {".gates/policy.toml": POLICY, ".gates/allowed_signers": signers}
    adoption |= first or {}
    edits = [_edit(number) for number in range(count)]

    # The same trees without records are what the records sign.
    _import(clone, "bare", [adoption, *edits])
    with Repo(str(clone.path), clone.machine.env) as repo:
        bare = history.commits(repo, "bare", None)
        diffs = list(trees.diff_commits(repo, [commit.id for commit in bare[1:]]))
    for number, (parent, commit) in enumerate(itertools.pairwise(bare)):
        edits[number] |= _approvals(key, parent, commit, diffs[number], extra(number))

    _import(clone, "main", [adoption, *edits])
    clone.git("branch", "-D", "bare")
    clone.git("repack", "-adfq")
    clone.git("reset", "-q", "--hard")
    return clone.git("rev-list", "--max-parents=0", "main")


def _signed_commit(key, tree, parent, message):
    head = f"tree {tree}\n"
    if parent:
        head += f"parent {parent}\n"
    head += f"author {IDENTITY}\ncommitter {IDENTITY}\n"
    signature = armoured(key.sign("git", f"{head}\n{message}\n".encode()))
    folded = signature.strip().replace("\n", "\n ")
    return f"{head}gpgsig {folded}\n\n{message}\n"


def signed_history(clone, count):
    """Fills a blank clone's `main` with SSH-signed commits, for git to verify."""
    key = SoftKey()
    tree = clone.git("hash-object", "-w", "-t", "tree", "--stdin")
    tip, texts = None, {}
    for number in range(count):
        text = _signed_commit(key, tree, tip, f"Change {number}")
        texts[f".git/signed/{number}"] = text
        tip = hashlib.sha1(f"commit {len(text)}\0{text}".encode()).hexdigest()
    clone.write(texts)
    paths = "\n".join(texts)
    clone.git("hash-object", "-w", "-t", "commit", "--stdin-paths", stdin=paths)
    clone.git("update-ref", "refs/heads/main", tip)
    clone.git("repack", "-adq")
    clone.write({".git/signers": f"alice@example.com {key.text}\n"})
    clone.git("config", "gpg.ssh.allowedSignersFile", str(clone.path / ".git/signers"))
