"""Which keys and records count, and the cause that each refusal names."""

import json
import shutil

import pytest

from gates.trust.record import SIZE_LIMIT
from tests.gate.scene import (
    EARLY,
    approval,
    commit,
    keys_of,
    printed_commands,
    refusal,
    sign,
)
from tests.world import FEATURE


def rewrite_record(clone, edit):
    (path,) = clone.records()
    clone.stage({path: edit((clone.path / path).read_text())})
    return path


def test_an_edited_record_has_a_bad_signature(solo):
    solo.stage(FEATURE)
    solo.gates("review-record", "--request-changes", "--summary", "No")
    rewrite_record(solo, lambda text: text.replace("changes-requested", "approved"))
    assert "bad signature" in refusal(solo)


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: json.dumps(json.loads(text), indent="\t", ensure_ascii=False),
        lambda text: "\ufeff" + text + "\n\n",
    ],
)
def test_a_reformatted_record_still_counts(solo, edit):
    solo.stage(FEATURE)
    solo.approve("--summary", "Très bien ✓")
    rewrite_record(solo, edit)
    commit(solo)


def test_an_unlisted_key_is_named_and_its_owner_is_told(solo, bob):
    solo.stage(FEATURE)
    assert "will not count" in solo.by(bob).approve().stdout
    assert "unknown key: bob@example.com" in refusal(solo)


def test_a_key_added_in_the_same_commit_does_not_count(solo, bob):
    solo.gates("trust", "add", "-", stdin=solo.by(bob).signer_lines())
    solo.stage(FEATURE)
    solo.by(bob).approve()
    assert "unknown key" in refusal(solo)


def test_an_agent_key_cannot_sign_as_a_person_nor_a_person_key_for_an_agent(
    solo, alice
):
    solo.stage(FEATURE)
    assert "will not count" in solo.approve("--key", keys_of(alice) / "agent").stdout
    assert "an agent key cannot sign as a person" in refusal(solo)
    solo.agents_report("--key", keys_of(alice) / "person")
    assert "a person key cannot sign for an agent" in refusal(solo)


def test_someone_alone_who_lost_their_key_is_shown_the_way_back(solo, alice):
    shutil.rmtree(keys_of(alice))
    solo.stage(FEATURE)
    solo.run("sh", "-c", printed_commands(solo.approve().stdout)[1], cwd="src", code=0)
    solo.approve()
    commit(solo)


@pytest.mark.parametrize(
    "path", [".reviews/payload.py", ".reviews/ab/cdef.json", ".reviews"]
)
def test_a_file_that_is_no_record_is_blocked_and_the_printed_command_removes_it(
    solo, path
):
    solo.stage({path: "{}\n"})
    message = refusal(solo)
    assert f"not a record: {path} does not belong" in message
    solo.run("sh", "-c", printed_commands(message)[0], code=0)
    commit(solo, "--allow-empty", "-m", "Change")


def test_a_record_at_another_path_or_with_unsigned_extras_is_no_record(solo):
    solo.stage(FEATURE)
    solo.approve()
    path = rewrite_record(solo, lambda text: text.replace("{", '{"extra": 1,', 1))
    assert "more than a statement" in refusal(solo)
    solo.approve()
    solo.git("mv", path, path + ".json")
    assert "edited or moved" in refusal(solo)


def test_a_link_to_a_record_is_no_record(solo):
    solo.stage(FEATURE)
    solo.approve()
    (path,) = solo.records()
    solo.git(
        "update-index",
        "--cacheinfo",
        f"120000,{solo.git('rev-parse', f':{path}')},{path}",
    )
    assert "not a record" in refusal(solo)


def test_records_may_be_deleted_and_then_count_for_nothing(solo):
    solo.stage(FEATURE)
    solo.approve()
    commit(solo)
    solo.git("rm", "-rq", ".reviews")
    commit(solo)


@pytest.mark.parametrize(
    ("option", "counts"),
    [
        ('valid-before="20200101Z"', False),
        ('valid-after="20990101"', False),
        ('valid-after="202001011200Z"', True),
    ],
)
def test_a_key_counts_only_while_it_is_valid(solo, option, counts):
    solo.commit(
        {
            ".gates/allowed_signers": solo.signer_lines().replace(
                "namespaces", f"{option},namespaces"
            )
        }
    )
    solo.stage(FEATURE)
    solo.approve()
    assert ("expired key" in solo.gates("check", code=int(not counts)).stderr) != counts


def test_a_signature_for_another_namespace_does_not_count_with_any_key(
    solo,
):
    solo.commit(
        {
            ".gates/allowed_signers": solo.signer_lines().replace(
                'namespaces="gates-person" ', ""
            )
        }
    )
    record = approval(solo)
    sign(solo, record, "git")
    assert "wrong key" in refusal(solo)
    sign(solo, record)
    commit(solo)


def test_a_listed_key_cannot_sign_under_a_colleagues_name(team, bob):
    record = approval(team)
    sign(team, record._replace(reviewer=record.reviewer._replace(name=bob.email)))
    assert "listed for someone else" in refusal(team)


@pytest.mark.parametrize(
    "option", ['valid-before="20200101Z"', 'valid-after="20200101Z"']
)
def test_a_key_must_be_valid_both_at_the_records_time_and_now(solo, option):
    solo.commit(
        {
            ".gates/allowed_signers": solo.signer_lines().replace(
                "namespaces", f"{option},namespaces"
            )
        }
    )
    sign(solo, approval(solo)._replace(time=EARLY))
    assert "expired key" in refusal(solo)
    solo.git(
        "commit", "--no-verify", "-m", "Backdated", env={"GIT_COMMITTER_DATE": EARLY}
    )
    assert "expired key" in solo.gates("verify", "HEAD~1..HEAD", code=1).stderr


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (
            lambda text: text.replace("urn:review-gates:review", "urn:other"),
            "it is not a review record",
        ),
        (lambda text: text + " " * SIZE_LIMIT, "over the limit"),
    ],
)
def test_a_statement_of_another_type_or_past_the_size_limit_is_no_record(
    solo, edit, words
):
    solo.stage(FEATURE)
    solo.approve()
    rewrite_record(solo, edit)
    assert words in refusal(solo)


def test_a_name_that_only_starts_like_the_records_folder_is_part_of_the_change(solo):
    solo.stage({**FEATURE, ".reviews.md": "x"})
    solo.approve()
    solo.gates("check")
    solo.stage({".reviews.md": "y"})
    assert "Changed since: .reviews.md" in refusal(solo)
