"""Show my two signer lines, or list and edit .gates/allowed_signers.

Example:
  gates trust show > my-lines.txt     # a newcomer
  gates trust add my-lines.txt        # a listed person, who then commits it
"""

import argparse
import json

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
    actions.add_parser("add", help="add signer lines, and stage the file").add_argument(
        "file", help="a file, or -"
    )
    remove = actions.add_parser(
        "remove", help="remove a person or one key, and stage the file"
    )
    remove.add_argument(
        "who", help="an address, or a fingerprint from `gates trust list`"
    )
    actions.add_parser("list", help="list the keys").add_argument(
        "--json", action="store_true", help="print JSON"
    )


def _list(repo: Repo, as_json: bool) -> None:
    mine = {key.public for kind in NAMESPACES for key in keys.my_keys(repo, kind)}
    lines = signers_file.read(repo).lines
    rows = [
        (
            s.addresses,
            [kind for kind in NAMESPACES if s.signs_as(kind)],
            fingerprint(s.key),
            s.key in mine,
        )
        for s in lines
    ]
    if as_json:
        print(
            json.dumps(
                [
                    dict(
                        zip(("addresses", "signs_as", "key", "mine"), row, strict=True)
                    )
                    for row in rows
                ],
                indent=2,
            )
        )
        return
    cells = [
        (",".join(names), ",".join(kinds) or "nothing", key, "mine" * own)
        for names, kinds, key, own in rows
    ]
    print_table(("address", "signs as", "key", ""), cells)


def run(args: argparse.Namespace) -> int:
    with Repo() as repo:
        if args.action == "show":
            print(keys.signer_lines(repo), end="")
            return 0
        if args.action == "list":
            _list(repo, args.json)
            return 0
        if args.action == "add":
            lines = signers_file.add(
                repo,
                read_text(args.file),
                "the input" if args.file == "-" else args.file,
            )
        else:
            lines = signers_file.remove(repo, args.who)
    if not lines:
        print(f"{SIGNERS_PATH} already has those lines.")
        return 0
    print(
        f"{'Added' if args.action == 'add' else 'Removed'} {count(lines, 'line')}, and staged {SIGNERS_PATH}."
    )
    print(
        "It counts once it is on the default branch. A person who is already listed approves it, then commits:"
    )
    print(f'    {gates_command()} review-record && git commit -m "Update the signers"')
    return 0
