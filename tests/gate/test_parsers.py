"""The parsers: files as people save them, mistakes, limits and seeded fuzzing."""

import json
import random

import pytest

from gates.change.change import staged_change
from gates.decision.evidence import Cause, open_texts, sorted_out, verify_record
from gates.repo.git import Repo
from gates.repo.history import Written
from gates.review.report import BadReport, read_report
from gates.system import text
from gates.system.errors import Undecided
from gates.trust.policy import Rule, parse_policy
from gates.trust.signers import parse_signers
from tests.signing import SoftKey
from tests.world import FEATURE, PASSING, POLICY

FAILING = {
    **PASSING,
    "quality": "fail",
    "findings": [
        {"severity": "critical", "path": "src/app.py", "line": 1, "message": "Wrong."}
    ],
}
FULL = (
    POLICY
    + '[[rule]]\npaths = ["платежи/**"]\npeople = 1\nenforce = "merge"\n'
    + "[review]\nmax_rounds = 3\n"
)
SIGNERS = (
    f'a@b namespaces="gates-person",valid-after="20200101Z" {SoftKey().text}\n'
    f"é@b {SoftKey().text} laptop\n"
)
AS_SAVED = [
    lambda clean: "\ufeff" + clean,
    lambda clean: clean.replace("\n", "\r\n"),
    lambda clean: clean.replace("\n", " \t\n") + "\n\n",
    lambda clean: clean.rstrip(),
]


def mutations(data, count):
    rng = random.Random(7)
    junk = [bytes([byte]) for byte in b'"[{\\\n\0\xff']
    junk += [b"null", b"1e999", b"-1", b"[]", b"{}", b",", b"=", b" ", b""]
    for _ in range(count):
        broken = bytearray(data)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(broken))
            broken[at : at + rng.choice([0, 1, 1, 12])] = rng.choice(junk)
        yield bytes(broken)


def wrong_types(value):
    """`value` with each part in turn swapped for something of another type."""
    yield from (None, 1, "x", "\ud800", [], {}, [[]], True)
    if not isinstance(value, dict | list):
        return
    for key in value if isinstance(value, dict) else range(len(value)):
        for wrong in wrong_types(value[key]):
            copy = value.copy()
            copy[key] = wrong
            yield copy


@pytest.mark.parametrize("save", AS_SAVED)
def test_files_as_people_save_them_read_the_same(save):
    assert parse_policy(save(FULL).encode()) == parse_policy(FULL.encode())
    assert parse_signers(save(SIGNERS).encode()) == parse_signers(SIGNERS.encode())
    assert parse_policy(FULL.encode()).rules[1] == Rule(
        paths=("платежи/**",), people=1, enforce="merge"
    )


@pytest.mark.parametrize(
    ("policy", "words"),
    [
        (
            FULL.replace("people", "peple"),
            r'unknown key rule\[2\].peple. Did you mean "people"',
        ),
        (FULL.replace("[review]", "[Review]"), 'Did you mean "review"'),
        (FULL.replace('"merge"', '"Merge"'), 'Did you mean "merge"'),
        (FULL.replace("= 1\nenforce", "= true\nenforce"), "whole number"),
        (POLICY.replace("[[rule]]", "[rule]"), "double brackets"),
        (POLICY.replace("version = 1", ""), "version = 1"),
        (POLICY.replace("version = 1", "version = 2"), "upgrade gates"),
        ("version = 1\n[[rule]]\npeople = 1\n", "needs `when` or `paths`"),
        ('version = 1\n[[rule]]\npaths = ["a"]\n', "needs `agents` or `people`"),
        ('version = 1\n[[rule]]\npaths = "a"\npeople = 1\n', "list of globs"),
        ('version = 1\n[[rule]]\npaths = ["./a"]\npeople = 1\n', "list of globs"),
        ('version = 1\n[[rule]]\npaths = ["!"]\npeople = 1\n', "list of globs"),
        ('version = 1\n[review]\nclient = "a b"\n', "a client's name"),
        ('version = 1\n[review]\ncommit_message = " "\n', "a commit message"),
        ('version = 1\n[reviewer.a]\nmodel = "--yes"\n', "a model's name"),
        ('version = 1\n[reviewer.a]\nclient = "b"\ncommand = ["c"]\n', "Keep one"),
        ('version = 1\n[github.approvers]\n"@ann" = "a@b"\n', "no @ before"),
        ('version = 1\n[github.approvers]\nann = "a@b"\nAnn = "c@d"\n', "twice"),
        ("version = 1\n[github.approvers]\nann = 1\n", "a listed address"),
        ("version = 1\nrule = " + "[" * 100_000, "policy.toml"),
        ("#" * 2_000_000, "limit of 1 MB"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_mistake_in_the_policy_is_named(policy, words):
    with pytest.raises(Undecided, match=words):
        parse_policy(policy.encode())


def test_a_reviewer_falls_back_on_the_panels_client():
    policy = parse_policy(b"""
        version = 1
        review.client = "one"
        reviewer.a = { client = "two", model = "vendor/large-2.1" }
        reviewer.b.command = ["sh", "b.sh"]
        github.approvers.Ann-B = "ann@example.com"
    """)
    assert policy.reviewer("a") == ((), "two", "vendor/large-2.1")
    assert policy.reviewer("b") == (("sh", "b.sh"), "", "")
    assert policy.reviewer("c") == ((), "one", "")
    assert policy.reviewer_commands == {"b": ("sh", "b.sh")}
    assert policy.github_approvers == {"ann-b": "ann@example.com"}


@pytest.mark.parametrize("parse", [parse_policy, parse_signers])
def test_utf16_is_refused_by_name(parse):
    with pytest.raises(Undecided, match="Save it as UTF-8"):
        parse("# Notes\n".encode("utf-16"))


@pytest.mark.parametrize(
    ("parse", "clean"), [(parse_policy, FULL), (parse_signers, SIGNERS)]
)
def test_fuzzed_files_parse_or_are_refused(parse, clean):
    refused = 0
    for data in mutations(clean.encode(), 2000):
        try:
            parse(data)
        except Undecided:
            refused += 1
    assert 0 < refused < 2000


def test_no_fuzzed_record_counts_unless_it_says_the_same(solo):
    solo.stage(FEATURE)
    solo.approve("--finding", "minor:src/app.py:1:Name")
    (path,) = solo.records()
    data, signers = (
        (solo.path / path).read_bytes(),
        parse_signers(solo.signer_lines().encode()),
    )
    swapped = [
        json.dumps(document).encode() for document in wrong_types(json.loads(data))
    ]

    def verified(*texts):
        files = [Written("", path, None)] * len(texts)
        opened = open_texts(files, texts)
        return sorted_out([verify_record(one, signers, "2030") for one in opened])

    (original,) = verified(data).reviews
    evidence = verified(*mutations(data, 2000), *swapped, b"[" * 100_000)
    assert set(evidence.reviews) == {original}
    causes = {file.cause for file in evidence.ignored} - {Cause.NEWER_FORMAT}
    assert causes == {Cause.STRAY, Cause.BAD_SIGNATURE}


@pytest.fixture
def read(solo):
    solo.stage(FEATURE)
    with Repo(str(solo.path)) as repo:
        change = staged_change(repo)
        yield lambda answer: read_report(repo, change, answer)


@pytest.mark.parametrize(
    "form", ["{}", "Here it is {x}:\n```json\n{}\n```\nDone.", "\r\n{}\r\n"]
)
def test_a_report_may_stand_among_prose(read, form):
    assert read(form.replace("{}", json.dumps({**PASSING, "quality": "PASS"}))).approved


@pytest.mark.parametrize(
    "answer",
    [
        "Looks good to me.",
        json.dumps(PASSING) + json.dumps(FAILING),
        json.dumps(FAILING)[:-1] + ', "quality": "pass"}',
        '{"a":' * 100_000,
        "x" * 2_000_000,
    ],
    ids=range(5),
)
def test_what_is_not_one_clear_report_is_sent_back(read, answer):
    with pytest.raises(BadReport):
        read(answer)


def test_a_damaged_rejection_never_reads_as_an_approval(read):
    for answer in [
        *(
            data.decode(errors="replace")
            for data in mutations(json.dumps(FAILING).encode(), 1000)
        )
    ]:
        try:
            assert not read(answer).approved
        except BadReport:
            continue
    for document in wrong_types(FAILING):
        try:
            assert not read(json.dumps(document)).approved
        except BadReport:
            continue


@pytest.mark.parametrize(
    "word",
    [
        "a b",
        "it's",
        "$(x) `y`",
        "\x1b[2J",
        "line\nbreak",
        "\u202e",
        "caf\udce9",
        "::x",
        "",
    ],
)
def test_text_stays_text(blank, word):
    assert (
        blank.run("bash", "-c", f"printf %s {text.quote(word)}", code=0).stdout == word
    )
    assert text.quote(word).isprintable()
    assert text.plain(word).isprintable()
    assert not text.plain(word).startswith("::")


def test_markdown_makes_no_link_of_an_address():
    assert (
        text.markdown("WWW.example.com http://a.b") == r"WWW\.example.com http\://a.b"
    )


def test_an_object_over_its_limit_is_cut_and_the_next_is_whole(solo):
    solo.commit({"big": "x" * 3_000_000})
    with Repo(str(solo.path)) as repo:
        assert repo.read("HEAD:big", 5).data == b"xxxxxx"
        assert repo.read("HEAD:README.md", 6).data == b"# App\n"
        assert [
            found.data for found in repo.read_many(["HEAD:big", "HEAD:README.md"], 1)
        ] == [b"xx", b"# "]


def test_lines_that_are_linked_by_any_address_or_key_are_one_person():
    one, two, three = (SoftKey().text for _ in range(3))
    lines = [f"a@x {one}", f"b@x,c@x {two}", f"d@x {three}", f"C@x {one}", f"e@x {two}"]
    people = parse_signers("\n".join(lines).encode()).people
    assert sorted(map(sorted, people)) == [["a@x", "b@x", "c@x", "e@x"], ["d@x"]]
