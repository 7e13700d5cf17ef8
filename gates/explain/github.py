"""Annotations and a job summary for GitHub Actions."""

import os
from collections.abc import Sequence

from gates.explain.causes import problem_lines
from gates.explain.range_message import Fault
from gates.system.text import markdown

_ROWS = 200  # GitHub drops a summary of over 1 MB.


def annotations(faults: Sequence[Fault]) -> list[str]:
    messages = (
        "\n".join([fault.title, *problem_lines(fault.problems)])
        for fault in faults[:_ROWS]
    )
    return [
        "::error title=gates::" + text.replace("%", "%25").replace("\n", "%0A")
        for text in messages
    ]


def write_summary(
    headline: str, faults: Sequence[Fault], repair: Sequence[str]
) -> None:
    lines = [f"### {markdown(headline)}", ""]
    for fault in faults[:_ROWS]:
        lines += [f"- {markdown(fault.title)}"]
        lines += [
            f"  - {markdown(line.strip(' -')[:500])}"
            for line in problem_lines(fault.problems)
        ]
    lines += [
        f"\n{line if line.startswith('    ') else markdown(line)}" for line in repair
    ]
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(path, "a", encoding="utf-8") as file:
            file.write("\n".join(lines) + "\n")
