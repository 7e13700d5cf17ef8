"""Reading GitHub's list of reviews."""

import json

import pytest

from gates.system.errors import UsageError
from gates.trust.github_reviews import address_behind, standing_reviews

APPROVERS = {"bob-gh": "bob@example.com", "bob-work": "bob@example.com"}
A, B = "a" * 40, "b" * 40


def review(state, commit=A, login="bob-gh", **more):
    return {"user": {"login": login}, "state": state, "commit_id": commit, **more}


def standing(text):
    found = standing_reviews(text, "reviews.json", APPROVERS)
    return [(each.approved, each.commit) for each in found]


@pytest.mark.parametrize(
    ("reviews", "expected"),
    [
        ([], []),
        ([review("APPROVED", login="Bob-GH")], [(True, A)]),
        ([review("APPROVED", login="stranger")], []),
        ([review("APPROVED") | {"user": None}], []),
        ([review("APPROVED"), review("COMMENTED", B)], [(True, A)]),
        ([review("APPROVED"), review("PENDING", B)], [(True, A)]),
        ([review("APPROVED"), review("APPROVED")], [(True, A)]),
        ([review("APPROVED"), review("APPROVED", B)], [(True, A), (True, B)]),
        ([review("APPROVED"), review("CHANGES_REQUESTED", B)], [(False, B)]),
        ([review("APPROVED"), review("DISMISSED", B)], []),
        ([review("APPROVED"), review("DISMISSED", login="stranger")], [(True, A)]),
        ([review("CHANGES_REQUESTED"), review("COMMENTED")], [(False, A)]),
        ([review("CHANGES_REQUESTED"), review("APPROVED", B)], [(True, B)]),
        (
            [review("APPROVED"), review("CHANGES_REQUESTED", login="bob-work")],
            [(False, A)],
        ),
        ([review("APPROVED", None)], []),
        ([review("CHANGES_REQUESTED", None)], [(False, None)]),
        (
            [
                review("CHANGES_REQUESTED", submitted_at="2027-01-02T10:00:00Z"),
                review("APPROVED", submitted_at="2027-01-01T10:00:00Z"),
            ],
            [(False, A)],
        ),
    ],
)
def test_what_stands(reviews, expected):
    assert standing(json.dumps(reviews)) == expected


@pytest.mark.parametrize(
    "form",
    ["[{0},{1}]", "[{0}][{1}]", "\r\n[{0}]\r\n[{1}]\n", "[[{0}],[{1}],[]]", "{0}\n{1}"],
)
def test_pages_in_each_form_that_gh_prints(form):
    text = form.format(*(json.dumps(review("APPROVED", id)) for id in (A, B)))
    assert standing(text) == [(True, A), (True, B)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "it is empty"),
        ('[{"state": ', "is not JSON (line 1"),
        ('{"message": "Not Found"}', 'holds the error "Not Found"'),
        ("[1]", "not an object"),
        ("[" * 100_000, "nested too deeply"),
        ('[{"state": "open", "user": {}}]', 'the state "OPEN"'),
        ('[{"state": "APPROVED", "author": {}}]', 'no "user"'),
        (json.dumps([review("APPROVED", "HEAD")]), "not a whole commit id"),
        (json.dumps([review("APPROVED", login=7)]), '"login" is not a string'),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_names_its_cause(text, cause):
    with pytest.raises(UsageError, match="gh api") as error:
        standing(text)
    assert cause in str(error.value)


@pytest.mark.parametrize(
    ("author", "address"),
    [
        ("123+Bob-GH@users.noreply.github.com", "bob@example.com"),
        ("bob-gh@users.noreply.github.com", "bob@example.com"),
        ("9+eve@users.noreply.github.com", None),
        ("bob-gh@example.net", None),
    ],
)
def test_a_no_reply_address_is_its_owners(author, address):
    assert address_behind(author, APPROVERS) == address


@pytest.mark.parametrize(
    ("event", "hour", "expected"),
    [
        ("base_ref_changed", 11, []),
        ("automatic_base_change_succeeded", 11, []),
        ("base_ref_changed", 9, [(True, A)]),
        ("labeled", 11, [(True, A)]),
    ],
)
def test_events_in_the_file_end_approvals_for_an_earlier_base(event, hour, expected):
    reviews = [review("APPROVED", submitted_at="2027-01-02T10:00:00Z")]
    events = [{"event": event, "created_at": f"2027-01-02T{hour:02}:00:00Z"}]
    assert standing(json.dumps(reviews) + json.dumps(events)) == expected
