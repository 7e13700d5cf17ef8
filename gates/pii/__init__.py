"""US SSNs, EINs, dates of birth and card numbers in text."""

from collections.abc import Callable

from gates.repo.git import Repo


def mask(text: str) -> str:
    """Free text with its PII values hidden."""
    from gates.pii.masking import mask_prose

    return mask_prose(text)


def check_staged(
    repo: Repo, amend: bool = False, wanted: Callable[[str], bool] = bool
) -> str | None:
    """The refusal, if the staged change adds a value of high risk to a path that is `wanted`."""
    from gates.change.change import staged_change
    from gates.pii.scan import scan_change

    findings = [
        finding
        for finding in scan_change(repo, staged_change(repo, amend))
        if wanted(finding.path)
    ]
    if not any(finding.blocks for finding in findings):
        return None
    from gates.pii.output import refusal

    return refusal(findings)
