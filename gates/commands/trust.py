"""Show my two signer lines, or list and edit .gates/allowed_signers.

Example:
  gates trust show > my-lines.txt     # a newcomer
  gates trust add my-lines.txt        # a listed person, who then commits it
"""

import argparse
import json
import sys
from typing import NamedTuple

from gates.repo.git import Repo
from gates.system.files import read_text
from gates.system.invocation import gates_command
from gates.system.terminal import print_table
from gates.system.text import count
from gates.trust import keys, signers_file
from gates.trust.signers import NAMESPACES, SIGNERS_PATH
from gates.trust.sshsig import fingerprint


def arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser(
        "show", help="print my two signer lines, making keys if I have none"
    )
    add = actions.add_parser("add", help="add signer lines, and stage the file")
    add.add_argument("file", help="a file, or -")
    remove = actions.add_parser(
        "remove", help="remove a person or one key, and stage the file"
    )
    remove.add_argument(
        "who", help="an address, or a fingerprint from `gates trust list`"
    )
    listing = actions.add_parser("list", help="list the keys")
    listing.add_argument("--json", action="store_true", help="print JSON")


class _ListedKey(NamedTuple):
    addresses: tuple[str, ...]
    signs_as: list[str]
    key: str
    mine: bool

    def cells(self) -> tuple[str, ...]:
        signs_as = ",".join(self.signs_as) or "nothing"
        return ",".join(self.addresses), signs_as, self.key, "mine" if self.mine else ""


def _list(repo: Repo, as_json: bool) -> None:
    mine = {key.public for kind in NAMESPACES for key in keys.my_keys(repo, kind)}
    signers = signers_file.read(repo)
    listed = []
    for signer in signers.lines:
        kinds = [kind for kind in NAMESPACES if signer.signs_as(kind)]
        key = fingerprint(signer.key)
        listed.append(_ListedKey(signer.addresses, kinds, key, signer.key in mine))
    if as_json:
        print(json.dumps([row._asdict() for row in listed], indent=2))
    else:
        print_table(("address", "signs as", "key", ""), [row.cells() for row in listed])
    for line in signers.refused:
        print(f"{line.described()} Until then it is not trusted.", file=sys.stderr)


def _report_edit(verb: str, lines: int) -> None:
    print(f"{verb} {count(lines, 'line')}, and staged {SIGNERS_PATH}.")
    print(
        "It counts once it is on the default branch. "
        "A person who is already listed approves it, in a pull request or here:"
    )
    print(f'    {gates_command()} review-record && git commit -m "Update the signers"')


def _add(repo: Repo, path: str) -> None:
    name = "the input" if path == "-" else path
    lines = signers_file.add(repo, read_text(path), name)
    if lines:
        _report_edit("Added", lines)
    else:
        print(f"{SIGNERS_PATH} already has those lines.")


def run(args: argparse.Namespace) -> int:
    with Repo() as repo:
        if args.action == "show":
            print(keys.signer_lines(repo), end="")
        elif args.action == "list":
            _list(repo, args.json)
        elif args.action == "add":
            _add(repo, args.file)
        else:
            _report_edit("Removed", signers_file.remove(repo, args.who))
    return 0
