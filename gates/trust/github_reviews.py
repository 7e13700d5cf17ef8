"""Reads GitHub's "list reviews for a pull request": whose word stands, on which commit.

The pull request's "issue events" may follow in the same file. It is not signed.
Whoever hands it in vouches for it.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from gates.system.errors import UsageError
from gates.system.files import MB
from gates.system.text import plain

SIZE_LIMIT = 32 * MB
APPROVED = "APPROVED"
CHANGES_REQUESTED = "CHANGES_REQUESTED"
DISMISSED = "DISMISSED"

_STATES = (APPROVED, CHANGES_REQUESTED, DISMISSED, "COMMENTED", "PENDING")
# After any of these, a commit lands something other than what its approver was shown.
_BASE_CHANGES = (
    "base_ref_changed",
    "base_ref_force_pushed",
    "automatic_base_change_succeeded",
)
_COMMIT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_NOT_BLANK = re.compile(r"\S")
_NO_REPLY = re.compile(r"(?:\d+\+)?(.+)@users\.noreply\..+")
_ADVICE = "Fetch it with: gh api --paginate repos/OWNER/REPO/pulls/NUMBER/reviews"


class HostReview(NamedTuple):
    address: str
    commit: str | None  # None only for a request whose commit GitHub no longer has
    approved: bool
    summary: str
    time: str = ""


class _Entry(NamedTuple):
    login: str  # in lower case; empty for a deleted account
    state: str
    commit: str | None
    body: str
    time: str


def standing_reviews(
    text: str, name: str, approvers: Mapping[str, str]
) -> list[HostReview]:
    """Each approver's approvals that still stand, or else their request for changes.

    `approvers` maps lower-case logins to addresses, and `name` names the file.
    """
    standing: dict[str, list[HostReview]] = {}
    for entry in _oldest_first(_entries(text, name)):
        address = approvers.get(entry.login)
        if address is not None:
            standing[address] = _after(standing.get(address, []), entry, address)
    reviews = [review for own in standing.values() for review in own]
    return sorted(reviews, key=lambda review: review.time)


def address_behind(author: str, approvers: Mapping[str, str]) -> str | None:
    """Whose no-reply address this is. Commits made on the web have such authors."""
    match = _NO_REPLY.fullmatch(author.lower())
    return approvers.get(match[1]) if match else None


def last_base_change(events: Iterable[Mapping[str, Any]]) -> str:
    """Its time, or nothing."""
    changes = [event for event in events if event["event"] in _BASE_CHANGES]
    return max((_text(event, "created_at") for event in changes), default="")


def _after(earlier: list[HostReview], entry: _Entry, address: str) -> list[HostReview]:
    """What stands of one person's reviews, once they have added `entry`."""
    approved = entry.state == APPROVED
    review = HostReview(address, entry.commit, approved, entry.body, entry.time)
    if entry.state == DISMISSED:
        return []
    if entry.state == CHANGES_REQUESTED:
        return [review]
    if not approved:
        return earlier
    kept = [old for old in earlier if old.approved and old.commit != entry.commit]
    return [*kept, review] if entry.commit else kept


def _oldest_first(entries: list[_Entry]) -> list[_Entry]:
    """A draft has its place in the list from when it was begun, not submitted."""
    submitted = [entry for entry in entries if entry.state != "PENDING"]
    if all(entry.time for entry in submitted):
        return sorted(submitted, key=lambda entry: entry.time)
    return submitted


def _for_the_present_base(items: Iterable[object]) -> list[_Entry]:
    """The reviews among them, with approvals for an earlier base dismissed."""
    events, entries = [], []
    for item in items:
        if isinstance(item, dict) and "event" in item:
            events.append(item)
        else:
            entries.append(_entry(item))
    changed = last_base_change(events)
    for place, entry in enumerate(entries):
        if changed and entry.state == APPROVED and entry.time <= changed:
            entries[place] = entry._replace(state=DISMISSED)
    return entries


def _entries(text: str, name: str) -> list[_Entry]:
    try:
        return _for_the_present_base(_items(list(_values(text))))
    except json.JSONDecodeError as error:
        problem = f"is not JSON (line {error.lineno}: {error.msg})"
    except RecursionError:
        problem = "is nested too deeply"
    except ValueError as error:
        problem = f"is not GitHub's list of reviews: {error}"
    raise UsageError(f"{plain(name)} {problem}. {_ADVICE}")


def _values(text: str) -> Iterator[object]:
    """`gh api --paginate` may print one JSON value for each page."""
    if not text.strip():
        raise ValueError("it is empty")
    decoder = json.JSONDecoder()
    start = _NOT_BLANK.search(text)
    while start:
        value, end = decoder.raw_decode(text, start.start())
        yield value
        start = _NOT_BLANK.search(text, end)


def _items(value: object) -> Iterator[object]:
    """The reviews of a page, or of a list of pages (`--slurp`)."""
    if not isinstance(value, list):
        yield value
        return
    for item in value:
        yield from _items(item)


def _entry(item: object) -> _Entry:
    if not isinstance(item, dict):
        raise ValueError("an entry is not an object")
    if "state" not in item and "message" in item:
        raise ValueError(f'it holds the error "{plain(str(item["message"])[:200])}"')
    state = _text(item, "state").upper()
    if state not in _STATES:
        raise ValueError(f'an entry has the state "{plain(state[:40])}"')
    if "user" not in item or not isinstance(item["user"], dict | None):
        raise ValueError('an entry has no "user"')
    commit = _text(item, "commit_id").lower()
    if commit and not _COMMIT_ID.fullmatch(commit):
        raise ValueError('a "commit_id" is not a whole commit id')
    login = _text(item["user"] or {}, "login").lower()
    body, time = _text(item, "body"), _text(item, "submitted_at")
    return _Entry(login, state, commit or None, body, time)


def _text(fields: Mapping[str, Any], key: str) -> str:
    value = fields.get(key)
    if not isinstance(value, str | None):
        raise ValueError(f'a "{key}" is not a string')
    return value or ""
