"""The guard looks at what a command would lose. Commands are data: none is run."""

import subprocess

import pytest

from gates.clients.explaining import explain
from gates.guard import lost_work
from tests.bridge.scene import answer, project_with_work, wrong_answers


@pytest.fixture
def app(alice):
    return project_with_work(alice, alice.home / "app")


@pytest.fixture
def clean(app, alice, tmp_path):
    """A clone with nothing uncommitted or unpushed, outside the temp folders' zone."""
    return alice.clone(app.path, alice.home / "clone")


def reason(clone, command):
    return explain(command, str(clone.path)).reason


DISCARDING = {
    "reset-hard": """
        git reset --hard
        git fetch && git reset --hard origin/main
        git read-tree -u --reset HEAD
    """,
    "discard-changes": """
        git checkout .
        git checkout -f main
        git checkout HEAD -- '*'
        git checkout -- ':!README.md'
        git restore --source=HEAD --staged --worktree :/
        git restore --staged . && git restore .
        git switch --discard-changes main
        git checkout-index --force --all
        git ls-files -z | git checkout-index -f -z --stdin
        git diff --name-only | xargs git checkout --
        git diff --name-only HEAD | xargs -I{} git checkout HEAD -- {}
        git diff -z --name-only | xargs -0 git restore
        git diff --name-only | while read -r f; do git restore "$f"; done
        git diff --name-only | git restore --pathspec-from-file=-
        git checkout -- $(git diff --name-only)
        for f in $(git ls-files -m); do git checkout -- "$f"; done
        git ls-files --modified | grep -v README | xargs git checkout
        git status --porcelain | awk '{print $2}' | xargs git checkout --
        git status -s | grep '^ M' | cut -c4- | xargs git restore
        git status -s | while read -r state f; do git restore "$f"; done
        git diff --name-only | xargs rm
        git diff --name-only | xargs -I{} sh -c 'git show HEAD:{} > {}'
        git ls-files -m | while read -r f; do git cat-file -p ":$f" | tee "./$f"; done
        for f in $(git diff --name-only); do : > "$f"; done
        git diff | git apply -R
        git diff -R | git apply
        git diff --name-only > /tmp/list && xargs -a /tmp/list git restore
        git diff HEAD | patch -R -p1
        git archive HEAD | tar x
        git archive --format=tar.gz main . | tar -xzf - -C "$PWD"
        git archive -o /tmp/head.tar HEAD && tar xf /tmp/head.tar
        git archive HEAD > /tmp/head.tar; tar --extract --file=/tmp/head.tar
        git stash && git stash drop
        git stash && git stash drop refs/stash
        git stash && git stash drop "$(git stash list | head -1 | cut -d: -f1)"
        git stash push -u -m x; git status; git stash drop -q stash@{0}
        git stash save 'in progress' && git pull && git stash drop
    """,
    "drop-history": "git stash && git stash clear",
    "git-clean": """
        git clean -fd
        git clean -fdx
        git stash && git clean -fd
    """,
}


def test_discarding_is_refused_only_while_there_is_work(clean):
    everything = "\n".join(map(str.strip, DISCARDING.values()))
    assert wrong_answers(clean, {"pass": everything}) == []
    clean.write({"src/app.py": "unsaved\n", "notes.txt": "new\n"})
    assert wrong_answers(clean, DISCARDING) == []


def test_a_refusal_names_what_would_be_lost(app):
    assert "changes to src/app.py" in reason(app, "git reset --hard")
    assert "notes.txt" not in reason(app, "git reset --hard")
    assert "the untracked notes.txt" in reason(app, "git clean -f")
    assert "stash@{0}" in reason(app, "git stash clear")
    assert "other-app. It would lose changes to src" in reason(app, "rm -rf other-app")


def test_what_is_named_or_saved_first_may_go(app):
    commands = """
        git checkout -- src/app.py
        git diff --name-only -- src | xargs git checkout --
        git diff --name-only | grep '[.]lock$' | xargs git checkout --
        git diff --name-only --diff-filter=D | xargs git checkout --
        git diff --name-only | xargs git add
        git diff --name-only | xargs ruff format
        git diff --name-only | xargs -I{} sh -c 'git show HEAD:{} > /tmp/old/{}'
        for f in $(git diff --name-only); do git show ":$f" > "$f.orig"; done
        for f in $(git diff --name-only); do sort "$f" > t; cat t > "$f"; done
        git diff > saved.patch && git apply -R saved.patch
        git archive HEAD | tar -x -C /tmp/export
        git archive HEAD | (cd /tmp && tar x)
        git archive HEAD | tar t
        git archive HEAD | tar xk
        git archive HEAD src/app.py | tar x
        git archive HEAD | tar x README.md
        git archive --prefix=old/ HEAD | tar x
        git -C other-app archive HEAD | tar x -C vendor
        git stash && git archive HEAD | tar x
        git stash && git reset --hard
        git stash -u && git clean -fd && git checkout .
        git stash && git pull && git stash pop
        git stash && git pull && git stash apply && git stash drop
        git stash push -- README.md && git stash drop
        git stash && git stash drop stash@{1}
        git clean -fd src/ docs/
    """
    assert wrong_answers(app, {"pass": commands}) == []
    assert answer(app, "git stash; git stash pop; git reset --hard") == "reset-hard"


def test_each_command_counts_only_the_kinds_of_change_that_it_loses(clean):
    clean.write({"notes.txt": "new\n", "README.md": None})
    listed = "git status --porcelain | grep '^??' | cut -c4- | xargs rm -rf"
    expected = {
        "pass": "git reset --hard\ngit checkout .\ngit diff --name-only | xargs rm",
        "reset-hard": "git add -A && git reset --hard",
        "discard-changes": f"{listed}\ngit ls-files -o --exclude-standard | xargs rm",
    }
    assert wrong_answers(clean, expected) == []
    clean.git("add", "notes.txt")
    expected = {
        "pass": "git checkout .\ngit restore .\ngit clean -fd",
        "discard-changes": "git checkout HEAD .\ngit reset && git checkout .",
    }
    assert wrong_answers(clean, expected) == []


def test_work_that_git_status_hides_counts(clean):
    clean.git("config", "status.showUntrackedFiles", "no")
    clean.write({"notes.txt": "new\n"})
    assert answer(clean, "git stash -u && git stash drop") == "discard-changes"
    clean.git("update-index", "--assume-unchanged", "README.md")
    clean.write({"README.md": "mine\n"})
    assert "README.md" in reason(clean, "git reset --hard")
    assert "README.md" in reason(clean, "git commit -am wip && git reset --hard")


def test_a_reset_keeps_unpushed_commits_and_files_in_its_way(clean):
    clean.commit({"plan.md": "one\n"}, "Write the plan")
    assert '"Write the plan"' in reason(clean, "git reset --hard origin/main")
    assert answer(clean, "git reset --hard HEAD") == "pass"
    clean.git("branch", "kept")
    assert answer(clean, "git reset --hard HEAD~1") == "pass"
    assert answer(clean, "git branch -D kept; git reset --hard HEAD~1") == "reset-hard"
    clean.git("reset", "-q", "--hard", "HEAD~1")
    assert answer(clean, "git switch kept && git reset --hard main") == "reset-hard"
    clean.write({"plan.md": "another\n"})
    assert "the untracked plan.md" in reason(clean, "git reset --hard kept")
    assert "the untracked plan.md" in reason(clean, "git checkout -f kept")


def test_clean_may_take_what_tools_make(clean):
    clean.write({".git/info/exclude": "dist\n.env\n", "dist/app.js": "built"})
    clean.write({"src/__pycache__/app.pyc": "", "node_modules/a/index.js": ""})
    clean.write({"old/__pycache__/gone.pyc": ""})
    (clean.path / "empty").mkdir()
    assert answer(clean, "git clean -fdx") == "pass"
    clean.write({"build/release.sh": "mine", ".env": "KEY=1"})
    assert "the untracked build/." in reason(clean, "git clean -fd")
    assert "the untracked .env." in reason(clean, "git clean -fdX")
    commands = "git clean -fd build/\ngit clean -fdx -e .env -e build\ngit clean -f"
    assert wrong_answers(clean, {"pass": commands}) == []
    assert (clean.path / ".env").exists()


@pytest.mark.parametrize(
    "command",
    [
        'cd "$somewhere" && git reset --hard',
        'git reset --hard "$revision"',
        "git reset --hard no-such-branch",
        "git stash pop && git reset --hard",
        "git reset --soft HEAD~1 && git reset --hard",
        "git rm -r --cached src && git clean -fd",
        "mv ~/thesis.tex . && git clean -f",
        "rm .gitignore; git clean -fd",
        "echo more >> src/app.py; git checkout .",
        "git submodule foreach git reset --hard",
    ],
)
def test_what_cannot_be_known_is_refused(clean, command):
    assert "cannot be known" in reason(clean, command)


def test_a_slow_git_is_no_pass(clean, monkeypatch):
    monkeypatch.setattr(lost_work, "MOST_SECONDS", -1)
    assert "cannot be known" in reason(clean, "git reset --hard")


def test_dropping_a_stash_that_was_not_made_would_drop_an_older_one(app):
    command = "cd ../clean-wt && git stash && git stash drop"
    assert "the older stash" in reason(app, command)


def test_deleting_a_checkout(app):
    app.git("clone", "-q", ".", "third_party/a/b/lib")
    app.write({"third_party/a/b/lib/new.c": "mine", "third_party/c/file": ""})
    expected = {
        "delete-checkout": """
            rm -rf .worktrees
            rm -rf .worktrees/feat/*
            rm -rf ./.worktrees/f*/
            rm -rf ../app-wt
            cd .. && rm -r app-wt
            rm -rf {other,clean}-app
            rm -rf *-app
            rm -rf other-app/*
            rm -rf third_party
            trash vendor-app
            find . -maxdepth 1 -name 'other-*' -exec rm -rf {} +
            find other-app -delete
            find .worktrees -mindepth 1 -maxdepth 1 -mtime +7 | xargs rm -rf
            for d in .worktrees/*; do [ -d "$d" ] && rm -rf "$d"; done
            rsync -a --delete /tmp/empty/ other-app/
            python -c "import shutil; shutil.rmtree('other-app')"
            git worktree remove --force .worktrees/feat
            git worktree remove -f ../app-wt
            git worktree remove -ff feat
            git worktree list | awk 'NR>1 {print $1}' | xargs -n1 git worktree remove -f
            git worktree list | tail -n +2 | cut -d' ' -f1 | xargs rm -rf
            git worktree list | grep app-wt | cut -d' ' -f1 | xargs rm -rf
            git worktree list | awk '/feat/ {print $1}' | xargs rm -rf
            git -C other-app stash && rm -rf other-app
            mv notes.txt ../clean-wt/ && rm -rf ../clean-wt
        """,
        "git-clean": "git clean -ffdx other-app",
        "pass": """
            rm -rf clean-app ../clean-* third_party/c
            rm -rf clean-app/.git other-app/src other-app/.git/index.lock
            rm -rf .worktrees/feat/build ../app-wt/{dist,node_modules} ../app-wt/*.log
            cd ../app-wt && rm -rf build && truncate -s0 log
            mv other-app renamed-app
            git rm --cached clean-app && rm -rf clean-app
            git worktree remove .worktrees/feat
            git worktree remove --force ../clean-wt
            git worktree prune; git worktree remove -f "../task-$n"
            cd ../clean-wt && git checkout -- . && git reset --hard main
            git -C other-app stash && git -C other-app reset --hard
            find . -type d -empty -delete
        """,
    }
    assert wrong_answers(app, expected) == []


def test_a_clone_holds_commits_and_stashes_and_a_worktree_only_detached_ones(app):
    app.git("-C", "clean-app", "commit", "-q", "--allow-empty", "-m", "Only here")
    assert '"Only here"' in reason(app, "rm -rf clean-app")
    assert answer(app, "rm -rf clean-app/.git") == "delete-git"
    app.git("-C", "other-app", "stash", "-q")
    assert "the stashes" in reason(app, "rm -rf other-app")
    app.git("-C", "../clean-wt", "commit", "-q", "--allow-empty", "-m", "On a branch")
    assert answer(app, "rm -rf ../clean-wt") == "pass"
    app.git("-C", "../clean-wt", "switch", "-q", "--detach")
    app.git("-C", "../clean-wt", "commit", "-q", "--allow-empty", "-m", "Detached")
    assert '"Detached"' in reason(app, "git worktree remove -f ../clean-wt")


def test_a_list_of_worktrees_names_each_and_starts_with_the_project(clean):
    clean.git("worktree", "add", "-q", "../side")
    listed = "git worktree list | awk '{print $1}'"
    removing = f"{listed} | xargs -n1 git worktree remove -f"
    deleting = f"{listed} | grep side | xargs rm -rf"
    assert wrong_answers(clean, {"pass": f"{removing}\n{deleting}"}) == []
    assert answer(clean, f"{listed} | xargs rm -rf") == "delete-project"
    clean.write({"../side/notes.txt": "mine"})
    assert wrong_answers(clean, {"delete-checkout": f"{removing}\n{deleting}"}) == []


def test_a_clone_is_found_among_many_folders(clean):
    for number in range(150):
        (clean.path / f"vendor/{number}").mkdir(parents=True)
    clean.git("init", "-q", "vendor/0/a/b")
    clean.write({"vendor/0/a/b/notes.txt": "mine"})
    assert answer(clean, "rm -rf vendor") == "delete-checkout"


def test_a_stash_is_dropped_only_by_name_or_once_it_has_applied(app, clean):
    dropping = """
        git stash pop || git stash drop
        git stash pop; git stash drop
        git stash pop && git stash drop
        git stash apply; git stash drop
        git stash apply | tail && git stash drop
        ! git stash apply && git stash drop
        git stash apply || true && git stash drop
        if git stash apply; then :; else git stash drop; fi
        while git stash drop; do :; done
        until [ -z "$(git stash list)" ]; do git stash drop stash@{0}; done
        git stash list | while read -r line; do git stash drop; done
        for n in $(seq 9); do git stash drop; done
    """
    meant = """
        git stash drop
        git stash drop; git stash drop
        for n in 2 1 0; do git stash drop "stash@{$n}"; done
        git stash apply && make && rtk git stash drop
        if git stash apply; then git stash drop; fi
        while read -r b; do git stash; git stash apply && git stash drop; done
    """
    assert wrong_answers(app, {"drop-history": dropping, "pass": meant}) == []
    assert wrong_answers(clean, {"pass": dropping}) == []
    clean.write({"README.md": "mine\n"})
    command = "git stash; git pull; git stash pop || git stash drop"
    assert "changes to README.md" in reason(clean, command)


def test_a_commit_saves_work_only_if_it_must_have_succeeded(clean):
    clean.write({"README.md": "mine\n", "notes.txt": "new\n"})
    expected = {
        "commit": """
            git commit -am wip && git reset --hard
            git commit -am wip && git status && git checkout .
            git add -A && git commit -m wip && git reset --hard HEAD && git clean -fd
            git add . && git commit -m wip && git clean -fd
            git commit -am wip || exit 1¶git status¶git reset --hard
            git add -A && git commit -m wip || { echo no; exit 1; }; git clean -fd
            f() { git commit -am wip || return; git reset --hard; }; f
            if git commit -am wip; then¶echo saved¶git reset --hard¶fi
        """,
        "reset-hard": """
            set -e; git commit -am wip; git reset --hard
            git commit -am wip || (exit 1); git reset --hard
            (git commit -am wip || exit 1); git reset --hard
            git commit -am wip || return; git reset --hard
            git commit -am wip || { git reset --hard; exit 1; }
            git commit -am wip || { test -f x && exit 1; }; git reset --hard
            git commit -am wip || if x; then echo; exit; fi; git reset --hard
            true || git commit -am wip || exit; git reset --hard
            ! git commit -am wip || exit; git reset --hard
            if x; then git commit -am wip || exit; else git reset --hard; fi
            if x; then git commit -am wip || exit; fi; git reset --hard
            if git commit -am wip; then :; else git reset --hard & fi
            if git commit -am wip; then :; elif x; then git reset --hard; fi
            case $x in a) git commit -am wip || exit;; b) git reset --hard;; esac
            git commit -am wip; git reset --hard
            git commit -am wip || git reset --hard
            git commit -am wip | tail && git reset --hard
            git commit -am wip --dry-run && git reset --hard
            git commit -am wip && git reset --hard HEAD~1
            git commit -am wip && git add -A && git reset --hard
            git commit -m wip && git reset --hard
            git add -A && git commit -m wip notes.txt && git reset --hard
            git add -A && git reset README.md && git commit -m wip && git reset --hard
            git -C ../app commit -am wip && git reset --hard
        """,
        "git-clean": """
            git commit -am wip && git clean -fd
            cd src && git add . && git commit -m wip && git clean -fd ..
        """,
    }
    assert wrong_answers(clean, expected) == []


def test_after_a_cd_that_fails_the_shell_is_where_it_was(app):
    expected = {
        "delete-project": """
            cd build; rm -rf *
            set -e¶cd /tmp/no-such-folder¶rm -rf ./*
            git status; echo cleaning; pushd build; find . -delete; popd
            cd build && cd deeper && make; rm -rf *
            cd build || echo missing; rm -rf *
            (cd build; rm -rf *)
        """,
        "no-verify": "cd /tmp/no-such-folder; git init; git commit --no-verify",
        "pass": """
            cd src; rm -rf *
            cd build && rm -rf *
            cd build || exit 1; rm -rf *
            mkdir -p build; cd build; rm -rf *
            (cmake -B build); cd build; rm -rf *
            cd build || { mkdir build; cd build; }; rm -rf *
            cd build-*; rm -rf *
            cd "$OUT"; rm -rf *
            if [ -d build ]; then cd build; rm -rf *; fi
            if [[ -d build ]]; then cd build; rm -rf *; fi
            if cd build; then echo in; rm -rf *; fi
            for d in build out; do cd $d || continue; rm -rf *; cd ..; done
        """,
    }
    assert wrong_answers(app, expected) == []


def test_removing_a_submodule_by_force(app):
    app.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", "./", "lib")
    commands = "git rm -f lib\ngit submodule deinit -f lib\nrm -rf lib"
    assert wrong_answers(app, {"pass": commands}) == []
    app.write({"lib/README.md": "unsaved\n"})
    assert wrong_answers(app, {"delete-checkout": commands}) == []


def test_what_git_needs(app):
    app.git("clone", "-q", "--bare", ".", ".git/modules/unpushed")
    app.git("clone", "-q", "--separate-git-dir=.git/modules/pushed", ".", "pushed")
    app.write({".git/worktrees/gone/gitdir": "/nowhere/.git\n"})
    expected = {
        "delete-git": """
            rm -rf .git/reftable
            rm -f .git/reftable/tables.list
            rm -rf .git/worktrees
            rm -rf .git/worktrees/feat
            rm .git/worktrees/feat/HEAD
            rm -rf .git/modules
            rm -rf .git/modules/*
            rm -rf .git/modules/unpushed
            rm -rf .git/modules/pushed/objects
            rm -rf .git/lfs
            rm .git/shallow
            rm .git/sharedindex.*
            rm -rf .git/refs/notes
            find .git -name '*.pack' -delete
            echo x > .git/packed-refs
            rm ../app-wt/.git
        """,
        "pass": """
            rm -f .git/index.lock .git/worktrees/feat/index.lock .git/gc.log
            rm -f .git/MERGE_HEAD .git/MERGE_MSG .git/COMMIT_EDITMSG .git/ORIG_HEAD
            rm -rf .git/rebase-apply .git/rr-cache .git/refs/original .git/lfs/tmp
            rm -rf .git/refs/remotes/origin .git/objects/pack/tmp_pack_1
            rm -rf .git/modules/pushed .git/worktrees/gone
        """,
    }
    assert wrong_answers(app, expected) == []


def test_caches_and_notes_may_go_but_not_what_is_around_them(app, alice):
    app.write({"../tool/output/CACHEDIR.TAG": "Signature"})
    expected = {
        "pass": """
            rm -rf ~/.cache ~/.npm ~/.npm/_cacache ~/.gradle/caches/* ~/.m2/repository/x
            rm -rf ~/.cargo/registry ~/go/pkg/mod ~/.yarn/berry/cache ~/.pnpm-store
            rm -rf ~/.bun/install/cache ~/.nuget/packages ~/.pub-cache ~/.composer/cache
            rm -rf ~/Library/Developer/Xcode/DerivedData/* ~/.local/share/pnpm/store
            rm -rf ~/other/node_modules ~/other/src/__pycache__ ~/tool/output/debug
            find ~/.gradle/caches -name '*.lock' -delete
            sudo rm -rf /var/lib/apt/lists/*
            rm ~/.claude/projects/-app/memory/*.md ~/.claude/plans/old.md
            : > ~/.claude/projects/-app/memory/MEMORY.md
        """,
        "delete-outside": """
            rm -rf ~/.gradle
            rm -rf ~/.m2/settings.xml
            rm -rf ~/.cargo
            rm -rf ~/.npm/../.ssh
            rm -rf ~/.n*
            rm -rf ~/tool
            rm -rf ~/Documents/cache
            rm -rf ~/Library/Developer/Xcode/Archives
            rm -rf /usr/lib/node_modules
            rm -rf ~/.claude/projects
            rm -rf ~/.claude/projects/*/memory/*
            rm ~/.claude/CLAUDE.md
        """,
    }
    assert wrong_answers(app, expected) == []


def test_a_home_in_shared_memory_holds_files_and_no_devices(monkeypatch):
    monkeypatch.setenv("HOME", "/dev/shm/home")
    assert explain(": > ~/.bashrc", "/repo").rule == "delete-outside"
    assert explain(": > /dev/shm/log; : > /dev/tty1", "/repo").answer == "pass"


def test_ordinary_commands_start_no_git(app, monkeypatch):
    app.write({"build/a/b": "", "src/old/c.py": ""})
    monkeypatch.delattr(subprocess, "Popen")
    commands = """
        git status; git add -A; git stash; git stash pop; git checkout main; git push
        git restore src/app.py; git reset HEAD~1; git clean -n; git rm src/app.py
        rm -rf build src/old *.log ../app-wt/build; mv a b; rtk git diff
    """
    assert wrong_answers(app, {"pass": commands}) == []


def test_other_routes_to_the_same_loss(app, clean, alice):
    dropping = """
        git stash list | cut -d: -f1 | xargs -n1 git stash drop
        git update-ref -d refs/stash
    """
    assert wrong_answers(app, {"drop-history": dropping}) == []
    moving = "git checkout -B main origin/main\ngit switch -C main origin/main"
    assert wrong_answers(clean, {"pass": moving}) == []
    clean.commit({"plan.md": "one\n"})
    assert wrong_answers(clean, {"reset-hard": moving}) == []
    assert answer(clean, "git checkout -B new origin/main") == "pass"
    clean.git("worktree", "add", "--detach", "../detached")
    assert answer(clean, "git worktree remove ../detached") == "pass"
    clean.git("-C", "../detached", "commit", "--allow-empty", "-m", "Only here")
    assert answer(clean, "git worktree remove ../detached") == "delete-checkout"


def test_a_stash_that_would_fail_or_miss_work_saves_nothing(clean):
    clean.write({"README.md": "mine\n"})
    partly = "cd src && git stash push .; cd .. && git reset --hard"
    assert answer(clean, partly) == "reset-hard"
    another = "git stash; git stash apply stash@{1}; git stash drop"
    assert answer(clean, another) == "discard-changes"
    clean.git("stash")
    clean.commit({"README.md": "theirs\n"})
    clean.run("git", "stash", "pop", code=1)
    assert answer(clean, "git stash -u; git reset --hard") == "reset-hard"


def test_a_worktrees_own_env_file_is_work(clean):
    clean.write({".git/info/exclude": ".env\n", ".env": "KEY=1\n"})
    clean.git("worktree", "add", "-q", "../side")
    clean.write({"../side/.env": "KEY=1\n"})
    assert answer(clean, "rm -rf ../side") == "pass"
    clean.write({"../side/.env": "KEY=another\n"})
    assert "the ignored .env" in reason(clean, "rm -rf ../side")
