"""The probe: which changes would no test notice? Evidence for reviewers, never a verdict."""

from typing import Any

Result = dict[str, Any]


def run_probe(*args: Any) -> Result:
    from gates.probe import run

    return run.run_probe(*args).to_json()


def cached_probe(*args: Any) -> Result | None:
    from gates.probe import cache

    found = cache.cached_probe(*args)
    return found.to_json() if found else None


def describe(data: Result) -> str:
    from gates.probe import result, wording

    found = result.ProbeResult.from_json(data)
    return wording.describe(found) if found else ""
