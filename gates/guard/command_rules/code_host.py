"""Calls of GitHub's and GitLab's APIs that change code or its protection."""

from gates.guard.inspection import Inspection
from gates.repo.argv import Parsed, parse
from gates.shell.calls import UNKNOWN, Call
from gates.shell.walk import Shell

# Paths below a repository, for any method but GET. `*` is one part. More may follow.
_ENDPOINTS = (
    *("contents", "git/refs", "merges", "merge-upstream", "pulls/*/merge"),
    *("branches/*/protection", "branches/*/*/protection", "branches/*/rename"),
    *("rulesets", "pulls/*/reviews/*/dismissals"),
    *("actions/workflows/*/disable", "actions/permissions"),
    # GitLab's
    *("repository/files", "repository/commits", "protected_branches"),
    *("merge_requests/*/merge", "merge_requests/*/approve", "approval_rules"),
)
# These count only if the call sends the word.
_ENDPOINTS_BY_WORD = {
    "pulls/*/reviews": "APPROVE",
    "statuses": "success",
    "check-runs": "success",
}
# What starts a path, and how many parts then name the owner or the repository.
_SCOPES = {"repos": 2, "repositories": 1, "orgs": 1, "projects": 1}
_MUTATIONS = (
    *("mergePullRequest", "mergeBranch", "createCommitOnBranch", "createRef"),
    *("updateRef", "deleteRef", "BranchProtectionRule", "RepositoryRuleset"),
    *("dismissPullRequestReview", "APPROVE"),
)
_API_MARKS = ("api.github.com/", "/api/v3/", "/api/v4/", "/api/graphql")
_CLI_API = (
    "method/X= raw-field/f= field/F= input= header/H= jq/q= template/t= hostname="
)
_GRAMMARS = {
    **dict.fromkeys(("gh", "glab", "hub"), _CLI_API),
    "curl": "request/X= data/d= data-raw= data-binary= data-urlencode= json= form/F= "
    "upload-file/T= header/H= user/u= output/o= url= get/G",
    "wget": "method= post-data= post-file= body-data= header=",
}
_SEND_DATA = (
    *("raw-field", "field", "input", "json", "form", "upload-file"),
    *("data", "data-raw", "data-binary", "data-urlencode", "post-data", "post-file"),
)
_WRITING_METHODS = ("POST", "PUT", "PATCH", "DELETE")


def _method(parsed: Parsed) -> str:
    options = dict(parsed.options)
    named = options.get("method") or options.get("request")
    if named:
        return named.upper().removeprefix("=")
    if parsed.operands and parsed.operands[0].upper() in _WRITING_METHODS:  # HTTPie
        return parsed.operands[0].upper()
    sends_data = "get" not in options and any(name in options for name in _SEND_DATA)
    return "POST" if sends_data else "GET"


def _below_repository(url: str) -> list[list[str]]:
    """The path's parts after the repository. One unknown part may be `OWNER/NAME`."""
    parts = url.partition("?")[0].strip("/").split("/")
    for at, part in enumerate(parts):
        if part in _SCOPES:
            rest = parts[at + 1 :]
            counts = (1, 2) if UNKNOWN in "".join(rest[:1]) else (_SCOPES[part],)
            return [rest[count:] for count in counts]
    return []


def _starts_with(parts: list[str], endpoint: str) -> bool:
    wanted = endpoint.split("/")
    pairs = zip(wanted, parts, strict=False)
    return len(parts) >= len(wanted) and all(
        want in ("*", part) for want, part in pairs
    )


def _rule(parts: list[str], method: str, sent: str) -> str | None:
    if any(_starts_with(parts, endpoint) for endpoint in _ENDPOINTS):
        return "code-host"
    for endpoint, word in _ENDPOINTS_BY_WORD.items():
        if _starts_with(parts, endpoint) and word in sent:
            return "code-host"
    if not parts and "default_branch" in sent:
        return "code-host"
    return "destroy-cloud" if not parts and method == "DELETE" else None


def _urls(call: Call, parsed: Parsed) -> list[str]:
    if call.program in ("gh", "glab", "hub"):
        return parsed.operands[1:2] if parsed.operands[:1] == ["api"] else []
    words = [*parsed.operands, dict(parsed.options).get("url") or ""]
    return [
        word
        for word in words
        if word.startswith(f"{UNKNOWN}/repos/") or any(m in word for m in _API_MARKS)
    ]


def check(call: Call, shell: Shell, inspection: Inspection) -> None:
    parsed = parse(_GRAMMARS.get(call.program, ""), call.args)
    method, urls = _method(parsed), _urls(call, parsed)
    if method == "GET" or not urls:
        return
    sent = " ".join([*call.args, shell.read(call.stdin)])
    for url in urls:
        subject = f"{method} {url}"
        mutates = url.endswith("graphql") and "mutation" in sent
        if mutates and any(name in sent for name in _MUTATIONS):
            inspection.report("code-host", subject)
        for parts in _below_repository(url):
            if rule := _rule(parts, method, sent):
                inspection.report(rule, subject)
