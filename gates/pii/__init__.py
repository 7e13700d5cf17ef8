"""US SSNs, EINs, dates of birth and card numbers in text."""

from collections.abc import Callable

from gates.repo.git import Repo


def mask(text: str) -> str:
    from gates.pii.masking import mask_prose

    return mask_prose(text)


def check_staged(
    repo: Repo, amend: bool = False, wanted: Callable[[str], bool] = bool
) -> str | None:
    from gates.change.change import staged_change
    from gates.pii.gate import check_change

    passed, message = check_change(repo, staged_change(repo, amend), wanted)
    return None if passed else message
