"""Print a completion script for bash, zsh or fish.

Example:
  eval "$(gates completion bash)"
"""

import argparse

from gates.cli import COMMANDS, command_parser

_BASH = """_gates() {{
    local words
    case $COMP_CWORD:${{COMP_WORDS[1]}} in
        1:*) words="{commands}" ;;
{cases}
    esac
    COMPREPLY=($(compgen -W "$words" -- "${{COMP_WORDS[COMP_CWORD]}}"))
}}
complete -o default -F _gates gates"""


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"))


def _words(parser: argparse.ArgumentParser) -> list[str]:
    """Its options and subcommands. argparse has no public way to list them."""
    words: list[str] = []
    for action in parser._actions:
        words += action.option_strings[-1:] or list(action.choices or ())
        if isinstance(action.choices, dict):
            for subparser in action.choices.values():
                words += _words(subparser)
    return list(dict.fromkeys(words))


def _print_for_fish(words: dict[str, str]) -> None:
    for name, summary in COMMANDS.items():
        print(f'complete -c gates -f -n __fish_use_subcommand -a {name} -d "{summary}"')
        after_it = f"__fish_seen_subcommand_from {name}"
        print(f'complete -c gates -n "{after_it}" -a "{words[name]}"')


def _print_for_bash(words: dict[str, str]) -> None:
    cases = [f'        *:{name}) words="{words[name]}" ;;' for name in COMMANDS]
    print(_BASH.format(commands=" ".join(COMMANDS), cases="\n".join(cases)))


def run(args: argparse.Namespace) -> int:
    words = {name: " ".join(_words(command_parser(name))) for name in COMMANDS}
    if args.shell == "fish":
        _print_for_fish(words)
        return 0
    if args.shell == "zsh":
        print("(( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }")
        print("autoload -U +X bashcompinit && bashcompinit")
    _print_for_bash(words)
    return 0
