"""The scanner against real bash, against noise, and at its limits."""

import os
import random
import re
import subprocess

import pytest

from gates.clients.explaining import explain
from gates.shell.calls import UNKNOWN, absolute
from gates.shell.tree import MAX_CHARACTERS
from gates.shell.walk import Shell, Watcher

# `show` only notes its words and folder, in one write. Nothing else that these scripts
# run has any effect.
SHOW = """#!/bin/sh
line=$PWD; for word; do line="$line\x1f$word"; done
printf "%s\\036" "$line" >> "$NOTES"
"""
SETUP = "v='a b'; e=; p=dir/name.tar.gz; list=(one 'two three'); set -- x 'y z'\n"
WORDS = r"""
plain ¦ -n ¦ --flag=1 ¦ 'a b' ¦ "a b" ¦ '' ¦ "" ¦ a\ b ¦ \; ¦ \" ¦ "\"" ¦ "\a\$\\"
¦ '\' ¦ "'" ¦ a#b ¦ "#" ¦ é✓ ¦ $'a\tb\x41\'' ¦ $"t" ¦ $v ¦ "$v" ¦ ${v} ¦ $e ¦ "$e"
¦ ${e:-d} ¦ "${e:-d f}" ¦ ${v:+alt} ¦ ${p%.*} ¦ ${p%%.*} ¦ ${p#*/} ¦ ${p##*.}
¦ "${list[@]}" ¦ ${list[@]} ¦ "${list[*]}" ¦ ${list[1]} ¦ $list ¦ {a,b} ¦ {1..3}
¦ {a,{b,c}d} ¦ {} ¦ {x} ¦ "{a,b}" ¦ {"a b",c} ¦ $(echo a b) ¦ "$(echo a  b)"
¦ `echo t` ¦ "`echo \"q\"`" ¦ "$(echo ")")" ¦ $(printf '%s-' a b)
¦ "$(show inner; echo o)" ¦ "a;b|c&d" ¦ '$(show no)' ¦ "\$(show no)" ¦ done ¦ fi
¦ esac ¦ ] ¦ ! ¦ "$" ¦ % ¦ 2 ¦ "<<E" ¦ "$(pwd)" ¦ "$PWD" ¦ "~"
"""
SHAPES = r"""
A; B ¦ A⏎B ¦ A && B ¦ A &&⏎B ¦ A | B ¦ A |& B ¦ A | B | show⏎show after 2>&1 ¦ ( A )
¦ { A; } ¦ { A⏎} 2>/dev/null ¦ if A; then B; fi ¦ if false; then :; else A; fi
¦ for i in 1 'b c'; do show "$i"; A; done ¦ while A; do B; break; done
¦ for ((n = 0; n < 1; n++)); do A; done ¦ case k in (j|k) A;; esac
¦ case k in⏎j) ;;⏎*) A⏎esac ¦ : $(case k in k) A;; esac)
¦ fN() { show "$@"; A; }; fN 1 '2 3' ¦ function fN { A; }⏎fN ¦ unused() { A; }
¦ : "$( A )" ¦ : ${e:-$( A )} ¦ cat <( A ) ¦ show # it's ; show no⏎A ¦ \show \⏎ next
¦ show >/dev/null later 2>&1 words ¦ X=1 show assigned ¦ : $((1 << 2)); A
¦ [[ a < b && ( x == x ) ]] && A ¦ (( 2 > 1 )) && A ¦ time A ¦ (cd sub; A)
¦ (v=new; show $v); show $v ¦ cat <<'E' >/dev/null⏎show no $(show no) ) "⏎ E⏎E⏎A
¦ cat - <<E 2>&1 | show piped⏎it's $(show yes) `show too` \$(show no)⏎E⏎A
¦ cat <<-E; cat <<\F⏎	show no⏎	E⏎$(show no)⏎F⏎A
¦ show "$(cat <<'E'⏎1) it's "⏎E⏎)" last ¦ cat <<E⏎a\⏎E⏎show no⏎E⏎A
¦ bash -c 'show "$1"' 0 'a b' ¦ eval 'show e;' show "'f g'" ¦ bash <<'E'⏎show fed⏎E⏎A
¦ echo 'show piped' | sh ¦ env -u X Y=1 nice -n 1 timeout 9 show wrapped
¦ printf 'a b\nc d\n' | while read -r x y; do show "$y" "$x"; done
¦ command show -v ¦ echo a b | xargs show ¦ echo a b | xargs -I{} show '<{}>'
"""


def choices(table):
    return [
        choice.strip().replace("⏎", "\n")
        for choice in table.replace("\n", " ").split("¦")
    ]


def generate(rng, depth=3):
    if depth == 0 or rng.random() < 0.2:
        words = (
            "".join(rng.choices(choices(WORDS), k=rng.choice((1, 1, 2))))
            for _ in range(rng.randrange(4))
        )
        # Names must not run on: to us an unset one is unknown, not empty.
        # And bash reads `$v{1,2}` as `$v1 $v2`.
        return re.sub(r"(\$(?:v|e|list))(?=[\w{])", r'\1""', " ".join(["show", *words]))
    shape = rng.choice(choices(SHAPES)).replace("fN", f"f{rng.randrange(10**9)}")
    inner = {slot: generate(rng, depth - 1) for slot in "AB"}
    # In braces where it is more than one command, so that it fits any slot.
    if depth > 1:
        inner = {slot: f"{{ {text}\n}}" for slot, text in inner.items()}
    return "".join(inner.get(char, char) for char in shape)


class Notes(Watcher):
    def __init__(self):
        self.lines = []

    def runs(self, call, shell):
        if call.program == "show":
            self.lines.append("\x1f".join([call.cwd, *call.args]))


def disagreements(folder, seeds):
    (folder / "sub" / "sub" / "sub").mkdir(parents=True)
    (folder / "show").write_text(SHOW)
    (folder / "show").chmod(0o755)
    env = {
        "PATH": f"{folder}:/usr/bin:/bin",
        "NOTES": str(folder / "notes"),
        "LANG": "C.UTF-8",
    }
    for seed in seeds:
        script = SETUP + generate(random.Random(seed))
        (folder / "notes").write_text("")
        done = subprocess.run(
            ["bash", "-c", script],
            cwd=folder,
            env=env,
            input="",
            capture_output=True,
            text=True,
        )
        assert "syntax error" not in done.stderr, script
        ours = Notes()
        Shell(str(folder), ours).script(script)
        # What `show` prints is unknown to the scanner, and is in fact nothing.
        listed = sorted(line.replace("\0\n", "") for line in ours.lines)
        ran = sorted((folder / "notes").read_text().split("\x1e")[:-1])
        if listed != ran:
            yield script, listed, ran


def test_the_scanner_agrees_with_bash(tmp_path):
    assert list(disagreements(tmp_path, range(300))) == []


def test_an_unknown_name_survives_a_normpath_that_ends_at_a_nul(monkeypatch):
    normpath = os.path.normpath  # as it was up to Python 3.11.4
    monkeypatch.setattr(os.path, "normpath", lambda path: normpath(path.split("\0")[0]))
    assert absolute(f"../a//b{UNKNOWN}/./c/", "/x/y") == f"/x/a/b{UNKNOWN}/c"
    assert absolute(f"/{UNKNOWN}", "/x") == f"/{UNKNOWN}"
    assert absolute(f"a/{UNKNOWN}/..", "/x") == absolute(UNKNOWN, "/x") == UNKNOWN


SYMBOLS = "$( ${ $(( )) <<E <<- <( ;; && $' a[ ]= .. 9 ² /dev/sda ../ ~/ {a,b} :- %% >!"
NAMES = """
if then fi for in do done case esac function f() [[ ]] time eval sh -c repeat
git commit config rm cd env xargs find -exec cp chmod printf read tar rsync
set shift alias source trap python mv dd gates sudo export base64 -d -m --
stash drop reset --hard clean -f checkout diff --name-only worktree remove push
docker psql gh api -X PUT repos/ kubectl delete gt husky lefthook install apply_patch
"""
PIECES = [
    *"'\"`\\$(){}[]<>|&;#=~*!- \n\t\0é\ud800",
    *SYMBOLS.split(),
    "E\n",
    "",
    *(f" {word} " for word in NAMES.split()),
]


def noise(seed):
    rng = random.Random(seed)
    return "".join(rng.choices(PIECES, k=rng.randrange(1, 40)))


def test_noise_never_crashes_the_guard():
    assert {explain(noise(seed), "/repo").answer for seed in range(3000)} >= {
        "pass",
        "refuse",
    }


@pytest.mark.parametrize(
    ("command", "limit"),
    [
        ("echo " + "x" * MAX_CHARACTERS, "4,000,000 characters"),
        ("echo " + "$(echo " * 200 + ")" * 200, "64 levels"),
        ("( " * 100_000, "64 levels"),
        ("${x:-" * 100_000, "64 levels"),
        ("eval " * 100, "64 levels"),
        ("nice " * 1000 + "ls", "64 levels"),
        ("a;" * 500_000, "50,000"),
        ("a=x;" + "a=$a$a;" * 60, "50,000"),
        (
            "f0() { :; }\n"
            + "".join(f"f{n + 1}() {{ f{n}; f{n}; }}\n" for n in range(25))
            + "f25",
            "50,000",
        ),
    ],
    ids=range(9),
)
def test_past_a_limit_the_refusal_names_it(command, limit):
    explained = explain(command, "/repo")
    assert explained.rule == "too-big"
    assert limit in explained.reason


@pytest.mark.parametrize("marker", ["'EOF'", "EOF", "-EOF"])
def test_a_huge_heredoc_is_data_and_what_follows_is_not(marker):
    command = (
        f"cat > big.txt <<{marker}\n"
        + 'rm -rf $HOME; it\'s "EOF" \\n é\n' * 40_000
        + "EOF\n"
    )
    assert explain(command, "/repo").answer == "pass"
    assert explain(command + "git reset --hard", "/repo").rule == "reset-hard"


def test_a_substitution_in_a_huge_heredoc_runs_unless_escaped():
    body = "costs $5 \\$(rm -rf /) \\`rm -rf /\\`\n" * 30_000
    assert explain(f"cat <<E\n{body}$(date)\nE", "/repo").answer == "pass"
    assert (
        explain(f"cat <<E\n{body}\\\\$(git clean -f)\nE", "/repo").rule == "git-clean"
    )
