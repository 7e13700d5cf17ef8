import json

import pytest

from gates.change.change import staged_change
from gates.repo.git import Repo
from gates.review import fences
from gates.review.diffs import file_diffs
from gates.review.masking import Masker
from gates.trust.policy import Policy
from tests.gate.scene import EDITED, packets, publish, with_a_scripted_agent
from tests.pii.made_up import DAY, NINE, SSN
from tests.world import FEATURE


def test_what_a_reviewer_quotes_is_kept_nowhere(solo):
    solo.stage({"src/app.py": "x = 2\n", "tests/test_app.py": "assert 2\n"})
    finding = {
        "severity": "critical",
        "path": "src/app.py",
        "line": 1,
        "message": f"Logs {NINE}.",
    }
    report = json.dumps(
        {
            "spec": "fail",
            "quality": "fail",
            "summary": f"Leaks {SSN}.",
            "findings": [finding],
        }
    )
    solo.write({"../report.json": report})
    solo.gates(
        "review-record",
        "--reviewer",
        "gates-qa-engineer",
        "--report",
        "../report.json",
        code=None,
    )
    files = [
        path
        for folder in (".reviews", ".git/gates")
        for path in (solo.path / folder).rglob("*.json")
    ]
    kept = "".join(path.read_text() for path in files)
    solo.git("rm", "-rqf", ".reviews")
    for text in (kept, solo.gates("report", code=1).output):
        assert "Logs *****8726" in text and NINE not in text and SSN not in text


def test_no_agent_is_sent_what_the_gate_would_block(blank):
    work = with_a_scripted_agent(blank)
    work.stage(FEATURE | {"src/owner.py": f'ssn = "{SSN}"\n'})
    said = work.gates("review", code=1).stderr
    assert "src/owner.py" in said and SSN not in said
    assert packets(work) == []


@pytest.mark.parametrize("options", [[], ["--branch"]])
def test_nor_what_an_earlier_commit_of_the_branch_added(blank, options):
    work = publish(with_a_scripted_agent(blank))
    work.commit(FEATURE | {"src/owner.py": f'ssn = "{SSN}"\n'})
    work.stage(EDITED)
    said = work.gates("review", *options, code=1).stderr
    assert "src/owner.py" in said and SSN not in said
    assert packets(work) == []


@pytest.mark.parametrize("now", [f"{SSN}\nb\n", "a\n"], ids=["context", "removed"])
def test_what_is_already_committed_is_masked(blank, now):
    work = with_a_scripted_agent(blank)
    work.commit({"owners.txt": f"{SSN}\na\n"})
    publish(work).commit({"src/other.py": "x = 1\n"}, f"Refund {SSN}")
    work.stage(FEATURE | {"owners.txt": now})
    work.write({"../brief.txt": f"Drop {SSN}, as asked on 2019-03-04."})
    work.gates("review", "--brief", "../brief.txt")
    (packet,) = packets(work)
    assert SSN not in packet and packet.count(f"***-**-{SSN[-4:]}") == 3
    assert "2019-03-04" in packet


def table(*rows, header="name,ssn,note", gap=0):
    above = [f"{name},," for name in "abcdefgh"]
    return "\n".join([header, *above, *rows, *[",,"] * gap, ""])


def masked(clone, old, new):
    """Each file's diff as a reviewer gets it, and the tenth line of `a.csv`."""
    clone.commit(old)
    clone.stage(new)
    with Repo(str(clone.path)) as repo:
        change, masker = staged_change(repo), Masker(repo, Policy())
        trees = change.before, change.after
        diffs = masker.diffs(*trees, file_diffs(repo, *trees, change.before))
        line = masker.source_line(change.after, "a.csv", 10)
    return {diff.path: diff.text.replace("\0", "") for diff in diffs}, line


def test_a_label_outside_the_hunk_counts(blank):
    row, other = f"zoé,{NINE},", f"bob,{NINE},"
    listed = "birthdays:\n" + "  a: none\n" * 60 + f"  zoe: {DAY}\n"
    insert = "INSERT INTO t (name, ssn) VALUES\n" + "('a', NULL),\n" * 30
    insert += f"('zoe', '{NINE}'),\n"
    versions = {
        "a.csv": (table(row), table(row, "new,,")),
        "removed.csv": (table(other), table()),
        "label-goes.csv": (table(f"c,{NINE},"), table(header="name,x,note")),
        "label-comes.csv": (
            table(f"d,{NINE},", header="a,b,c"),
            table(f"d,{NINE},", "x"),
        ),
        "people.yml": (listed, listed + "  new: none\n"),
        "load.sql": (insert, insert + "('b', NULL);\n"),
    }
    for encoding in ("latin-1", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"):
        text = table(f"é©{encoding},{NINE},").replace("\n", "\r\n")
        versions[f"{encoding}.csv"] = (
            text.encode(encoding),
            f"{text}x\r\n".encode(encoding),
        )
    old = {path: pair[0] for path, pair in versions.items()}
    new = {path: pair[1] for path, pair in versions.items()}
    old["src/moved.csv"] = table(*[f"moved {n},{NINE}," for n in "abcdefghij"])
    new |= {"src/moved.csv": None, "tests/moved.csv": old["src/moved.csv"] + "x\n"}
    diffs, line = masked(blank, old, new)
    assert line == "zoé,*****8726,"
    assert "  zoe: ****-**-**\n" in diffs.pop("people.yml")
    assert "\\xe9\\xa9latin-1,*****8726,\r\n" in diffs["latin-1.csv"]
    assert "rename from" in diffs["tests/moved.csv"] and len(diffs) == 11
    for path, text in diffs.items():
        assert "*****8726" in text and NINE not in text, path


def test_nor_is_a_value_quoted_in_a_hunks_heading(blank):
    text = table(f"{'z' * 71},{NINE},", gap=5)
    diffs, _ = masked(blank, {"a.csv": text}, {"a.csv": text + "x\n"})
    assert NINE[:5] not in diffs["a.csv"] and "\n+x\n" in diffs["a.csv"]


def test_every_value_of_a_long_line_is_masked(blank):
    text = f"{SSN} " * 1200 + "\n"
    diffs, _ = masked(blank, {"a.txt": text}, {"a.txt": text + "x\n"})
    assert diffs["a.txt"].count("***-**-8726") == 1200


def test_what_the_gate_lets_through_stays_readable(blank):
    old = {"tests/a.csv": table(f"a,{NINE},"), "b.csv": table(f"b,,{NINE}")}
    diffs, _ = masked(blank, old, {path: text + "x\n" for path, text in old.items()})
    assert [NINE in text for text in diffs.values()] == [True, True]


def test_a_text_is_masked_once_for_all_reviewers(monkeypatch):
    asked = []
    monkeypatch.setattr(fences, "mask_blocked", lambda text: asked.append(text) or "*")
    packet = fences.Fences()
    assert len({packet.wherever_it_fits("brief", "text") for _ in range(3)}) == 1
    assert asked == ["text"]


def test_a_packet_masks_a_row_far_below_its_header(blank):
    work = with_a_scripted_agent(blank)
    work.commit({"people.csv": table(f"zoe,{NINE},")})
    publish(work).stage(FEATURE | {"people.csv": table()})
    work.gates("review")
    (packet,) = packets(work)
    assert NINE not in packet and "\n-zoe,*****8726,\n" in packet
