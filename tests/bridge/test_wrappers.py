"""git behind other programs, and zsh's syntax. Commands are data: none is run."""

from tests.bridge.scene import wrong_answers

EXPECTED = {
    "no-verify": """
        never-heard-of --profile work -q git commit -n -m x
        aws-vault exec prod -- git -C . push --no-verify
        xcrun --sdk macosx /usr/bin/git commit -n
        op run --env-file=.env -- bash -c 'git commit -n'
        op run -- timeout 60 rtk git commit -n
        infisical run --command 'git commit -n'
        doppler run --command='cd . && git commit -n'
        sops exec-env secrets.yaml 'git commit -n'
        proxychains4 sh -ec 'git push --no-verify'
        hub -C . commit -n
        gt create -am x --no-verify
        gt submit --no-verify
        npx cz --no-verify
        git town sync --no-verify
        another-front-end commit -m x --no-verify
        repeat 2 { git commit -n }
        repeat 2; do git status; git commit -n; done
        repeat $n git commit -n
        { true; } always { git commit -n; }
        git commit -n &!
    """,
    "skip-variable": """
        SKIP=review-gate rtk git commit -m x
        dotenvx run -- HUSKY=0 git commit -m x
        HUSKY=0 gt modify
    """,
    "force-push": """
        hub push -f
        gt submit --force
        gt push --force
        pnpm git push -f
    """,
    "delete-outside": """
        xcrun rm -rf ~/Documents
        op run -- rm -rf ~/Documents
        : >! ~/.zshrc
        true &>| ~/.zshrc
    """,
    "hook-files": """
        echo 'exit 0' >! .git/hooks/pre-commit
        echo 'exit 0' >>! .git/hooks/pre-commit
        echo 'exit 0' >&! .git/hooks/pre-commit
    """,
    "sign": "rtk gates review-record --approve",
    "code-host": "rtk gh api -X PUT repos/acme/app/pulls/1/merge",
    "commit": """
        rtk git commit -m 'never use git commit -n'
        gt modify -m --no-verify
    """,
    "pass": """
        echo git commit -n; printf '%s ' git push -f; print -l git push -f
        man git push --force; tldr git push -f; whatis git commit -n
        grep -r -- git commit -n; rg -e git commit -n; ag git push -f
        rtk grep git commit -n; op run -- echo git commit -n; rtk man dropdb shop
        ls git commit -n; cat -- rm -rf /; apt-get install git push -f
        gh issue create --title 'git commit -n' --body 'git push -f'
        some-tool --message 'git commit -n'; some-tool git; pytest -k git -n 4
        ssh host git push -f; docker run --rm alpine/git commit -n
        cargo run -- rm -rf /etc; cargo publish --no-verify
        gt log; gt submit --stack; hub pr list; rtk git push --force-with-lease
        repeat 3 echo git commit -n; echo hello >! out.txt
    """,
}


def test_commands(blank):
    assert wrong_answers(blank, EXPECTED) == []
