# MOCK DATA
import random
import time

import pytest

from gates.pii.masking import mask_path, mask_prose
from gates.pii.risk import assess
from gates.pii.values import MOST_ON_A_LINE, find_values
from gates.trust.policy import Policy
from tests.pii.made_up import CARD, DAY, EIN, NINE, SSN, card, filled


def findings(text, path="src/app.py"):
    text = filled(text)
    values = find_values(text, path.endswith(".csv"))
    return [found for _, found in assess(path, text, values, Policy())]


FOUND = {
    "x = '<S>'; y = '<E>'; pay(<C>L, '<G>')": "ssn ein card card",
    'GET /people/<S>/credit "a\\n<S>"': "ssn ssn",
    "user.setSocialSecurityNumber(<N>); FEIN=472918365": "ssn ein",
    "SSN: 536 22 8726, or 536\u201322\u20138726": "ssn ssn",
    "ssn<N> EIN<E> ?q%3D<S> ?q=a%20<S>": "ssn ein ssn ssn",
    "536\u201022\u20108726, 4539\u202f1488\u202f0343\u202f6467": "ssn card",
    "name,dob,pay_2024\nA,<D>,1\n": "dob",
    '"<N>",  # her SSN': "ssn",
    '# The SSN of the owner\nOWNER = "<N>"': "ssn",
    '- name: USER_SSN\n  value: "<N>"': "ssn",
    'ssn in (\n "<N>",  # Ann\n "<N>",  # Bo\n)': "ssn ssn",
    "Madrid,<C>\nMax,<C>\ncharge(order_id, '<C>')": "card card card",
    "card <G> 123, <G>": "card card",
    '{"dateOfBirth": "<D>T00:00:00Z", "createdAt": "<D>"}': "dob",
    "born on March 14th, 1985; DOB 14-MAR-85; "
    "birth_date=19850314; D.O.B. 3/14/1985": "dob dob dob dob",
    "setDob(LocalDate.of(1985, Month.MARCH, 14)); "
    "dob = date(year=1985, month=3, day=14)": "dob dob",
    '"dob": {\n "day": 14,\n "month": 3,\n "year": 1985\n}': "dob",
    'BIRTHDAYS = {\n "ann": "<D>",\n "bo": "<D>",\n}\nstart = "<D>"': "dob dob",
    "birthdays:\n  ann: <D>\n  bo: <D>\nreleased: <D>\n": "dob dob",
    'DataFrame([("A", "<D>", "<D>")], columns=["name", "dob", "hired"])': "dob",
    "| Name | DOB |\n|---|---|\n| A | <D> |\n": "dob",
    "INSERT INTO p (name,\n dob, hired) VALUES\n"
    " ('O''Neil, A', DATE '<D>', '<D>'),\n (NULL, '<D>', now());": "dob dob",
    "CREATE TABLE `p` (\n `id` int(11),\n `ssn` char(9));\n"
    "INSERT INTO `p` VALUES (<N>,'<N>'),(2,'<N>');": "ssn ssn",
    "COPY public.p (id, dob, hired) FROM stdin;\n1\t<D>\t<D>\n\\.\n": "dob",
}
NOT_FOUND = [
    "id = <N>; issn = <N>; day = '<D>'",
    "0.<C> <C>.25 /status/<C> v0.0.0-<C>-ab seed=<C> ab<C>",
    "00000000-0000-0000-0000-000000000000 1-<S>-4 <S>1 1111 <G> 2222",
    "[1688149803436461, <C>, 9539148803436462, 7539148803436463]",
    "4539148803436468",
    '{"dob": null, "created": "<D>", "ssn": "", "account": "<N>"}',
    'dob = DateField()\nstart = "<D>"',
    'min_birth_date = "<D>"',
    'dob >= "<D>"',
    'validates :birth_date, comparison: {\n  greater_than: "<D>",\n}',
    "birthday_updated_at: <D>",
    "Adobe Illustrator <D> Qm9kdobX <D>",
    "* Fix the birthday picker (<D>)",
    "dob = 2985-03-14",
]


@pytest.mark.parametrize("text", FOUND)
def test_found(text):
    assert (
        " ".join(finding.kind for finding in findings(text) if finding.blocks)
        == FOUND[text]
    )


@pytest.mark.parametrize("text", NOT_FOUND)
def test_not_found(text):
    assert findings(text) == []


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_columns_of_a_table(delimiter, newline):
    rows = 'Staff\n\nid~"Name"~Date of Birth~hired~SSN\n'
    rows += '<N>~"Lee~\n""A"""~<D>~<D>~<N>\n\nshort\n2~O\'Neil~<D>~~\n'
    found = findings(rows.replace("~", delimiter).replace("\n", newline), "staff.csv")
    assert [(finding.line, finding.kind) for finding in found] == [
        (5, "dob"),
        (5, "ssn"),
        (8, "dob"),
    ]


TABLES = {
    "a year among the names": "id,2024,ssn\n<N>,1,<N>\n",
    "a title with a keyword": "SSN list,,\nid,name,ssn\n<N>,A,<N>\n",
    "a note with a keyword": "Subject:;Birthdays\nname;hired;dob\nA;<D>;<D>\n",
    "a wrapped name": 'name,"Date of\nBirth",hired\nA,<D>,1\n',
    "a long cell": 'note,dob\n"' + "x," * 3000 + '",<D>\n',
    "many columns": "column_x," * 3000 + "dob\n" + "1," * 3000 + "<D>\n",
    "brackets": "a,b,dob\n:(,x),<D>\n",
    "apostrophes that mark text": "id,ssn\n'<N>,'<N>\n",
    "an unnamed index": ",note,dob\n0,birthday,<D>\n",
    "a second table": "dob,name\n,A\n\nname,dob\nB,<D>\n",
}


@pytest.mark.parametrize("layout", TABLES)
def test_the_header_is_found(layout):
    text = filled(TABLES[layout])
    assert [value.start for value in find_values(text, is_table=True)] == [
        max(text.rfind(NINE), text.rfind(DAY))
    ]


@pytest.mark.parametrize(
    ("path", "mark"), [("a.ini", ";"), ("a.erl", "%"), ("a.f90", "!"), ("a.vb", "'")]
)
def test_a_rare_comment_counts_only_in_its_languages(path, mark):
    assert findings(f'x = "<S>" {mark} TEST', path) == []
    assert len(findings(f'x = "<S>" {mark} TEST', "a.py")) == 1


@pytest.mark.parametrize(
    ("path", "text", "risk"),
    [
        ("src/A.java", 'String.format("Debtor information: 123-45-6789")', "HIGH"),
        ("src/a.py", 'add("a@example.com", "123-45-6789")', "HIGH"),
        ("src/A.java", 'log.info("Debtor SSN={}, value 123-45-6789", ssn)', "HIGH"),
        ("src/form.tsx", 'placeholder="123-45-6789"', "LOW"),
        ("tests/test_a.py", "123-45-6789", "LOW"),
        ("tests/test_a.py", "<S>", "MED"),
        ("db/seeds.rb", "<C>", "MED"),
        ("app/fixtures/people.json", "<E>", "MED"),
        ("contests/seedling.py", "<S>", "HIGH"),
        ("README.md", "dob: <D>", "MED"),
        ("README.md", "<S>", "HIGH"),
        *[
            ("a.py", text, "LOW")
            for text in ("4111 1111 1111 1111", "378282246310005", "ssn 000-00-0000")
        ],
        ("a.py", "dob 1970-01-01", "LOW"),
    ],
)
def test_risk(path, text, risk):
    assert [finding.risk for finding in findings(text, path)] == [risk]


@pytest.mark.parametrize(
    "text",
    [
        "'<S>'  # TEST",
        "'<S>' // FIXTURE: Ann",
        "/* MOCK */ <S>",
        "<S> -- TEST",
        "<S> gates: allow-pii",
        "# MOCK DATA\n<S>",
    ],
)
def test_exempt(text):
    assert findings(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "TEST = '<S>'",
        "'# TEST', '<S>'",
        "<S> # test this",
        "<S> # LATEST",
        "http://a/TEST <S>",
        "# TEST\n<S>",
        "curl --data <S> --env TEST",
        '#define TEST "<S>"',
        "if (a && !TEST) x = '<S>'",
        "Apt #4,<S>,TEST",
        "\n# MOCK DATA\n<S>",
    ],
)
def test_not_exempt(text):
    assert [finding.risk for finding in findings(text)] == ["HIGH"]


LENGTHS = {
    "4": (13, 16, 19),
    "53": (16,),
    "2300": (16,),
    "37": (15,),
    "36": (14, 15, 16, 17, 18, 19),
    **dict.fromkeys(("6011", "65", "62", "3540"), (16, 17, 18, 19)),
}


@pytest.mark.parametrize("prefix", LENGTHS)
def test_cards_of_every_valid_length_need_no_label(prefix):
    for length in range(12, 21):
        number = card(prefix, length)
        groups = [number[at : at + 4] for at in range(0, length, 4)]
        expected = ["HIGH"] if length in LENGTHS[prefix] else []
        for written in (number, " ".join(groups), "-".join(groups)):
            if expected or written == number:
                found = findings(f'x = "{written}"')
                assert [one.risk for one in found] == expected, written
                assert not expected or written not in mask_prose(f"See {written}.")


@pytest.mark.parametrize("name", ["payments", "paid", "status", "tokens", "admin"])
def test_a_name_that_only_ends_like_an_id_hides_no_card(name):
    assert [one.risk for one in findings(f'{name} = ["<C>"]')] == ["HIGH"]


@pytest.mark.parametrize(
    ("path", "text", "risks"),
    [
        ("a.py", 'tracking = "<C>"', "MED"),
        ("a.py", 'FB_PIXEL: str = "<C>"', "MED"),
        ("a.js", '{"case_no": "<S>", caseNumber: "<E>", case: "<E>"}', "MED MED MED"),
        ("a.java", 'parcel.setTrackingNumber("<G>")', "MED"),
        ("a.txt", "Case No. <E>; your tracking number is <G>", "MED MED"),
        ("a.xml", "<Order-Number><C></Order-Number>", "MED"),
        ("a.js", 'x = "<C>"; // pixel', "MED"),
        ("a.py", 'tracking = [\n  "<C>",\n  "<C>",\n]\nx = "<C>"', "MED MED HIGH"),
        ("a.csv", "tracking,x,case_no\n<C>,<C>,<S>\n", "MED HIGH MED"),
        ("a.sql", "INSERT INTO t (sku, x) VALUES ('<C>', '<C>');", "MED HIGH"),
        ("a.py", 'tracking = "x"\nowner = "<S>"', "HIGH"),
        ("a.py", 'f(tracking, "<C>", tracking=1, owner="<S>")', "HIGH HIGH"),
        ("a.py", 'order("<C>"); order = "<C>"', "HIGH HIGH"),
        ("a.py", 'orders = ["<C>"]; items_by_user = {"a": "<S>"}', "HIGH HIGH"),
        ("a.py", 'invoices_by_user = {"a": {"owner": "<S>"}}', "HIGH"),
        ("a.js", 'switch (x) { case "<S>": break }', "HIGH"),
        ("a.py", 'tracking_card = "<C>"; ssn_case_no = "<S>"', "HIGH HIGH"),
        ("a.py", 'case_no = "<S>"  # her SSN', "HIGH"),
        ("a.py", 'owner = "<S>"  # as she gave it by phone', "HIGH"),
        ("a.txt", "The tracking page shows <S>", "HIGH"),
        ("a.txt", "Phone:\n\n<S>", "HIGH"),
    ],
)
def test_a_label_that_names_something_else_lowers_the_risk(path, text, risks):
    assert " ".join(one.risk for one in findings(text, path)) == risks


def test_a_crowded_line_hides_nothing_that_matters():
    found = findings("4111111111111111 " * 1500 + "<S> " * 1500 + "\n<E>")
    assert sum(finding.blocks for finding in found) == MOST_ON_A_LINE + 1
    assert found[-1].line == 2


def test_mask():
    text = filled(
        "Zoë's <N> is in the ssn column.\n\n<D> is her birthday. "
        "See a-<S>-b, id=<C> and <E>, line 12."
    )
    assert mask_prose(text) == (
        "Zoë's *****8726 is in the ssn column.\n\n****-**-** is her birthday. "
        "See a-***-**-8726-b, id=************6467 and **-***8365, line 12."
    )
    assert mask_prose(filled("2027 <G>")) == "2027 **** **** **** 6467"


def test_mask_needs_no_keyword_and_no_boundary():
    assert mask_prose(filled("Logs <N> and <D>.")) == "Logs *****8726 and ****-**-**."
    assert mask_prose(filled("v1.<S>x x<C>")) == "v1.***-**-8726x x************6467"
    today = time.strftime("%Y-%m-%d")
    harmless = f"Use 3.11.10 by {today}; the limit is 100000000; see a{NINE}f."
    assert mask_prose(harmless) == harmless
    assert mask_path(f"posts/{DAY}-{NINE}.md") == f"posts/{DAY}-{NINE}.md"


def test_any_text_is_scanned_and_masked():
    chance = random.Random(6)
    pieces = [
        *"\n\n,,;|\t\"'()[]{}:=-#\\é\udcff",
        SSN,
        EIN,
        CARD,
        DAY,
        NINE,
        "dob",
        "ssns",
        "1",
        "Jan",
        "1985",
        "85",
    ]
    pieces += [
        "insert into t",
        "values",
        "create table t",
        "copy t (dob) from stdin",
        "month",
        "19850314",
    ]
    for _ in range(1500):
        text = chance.choice(["", " "]).join(chance.choices(pieces, k=30))
        findings(text, chance.choice(["a.csv", "a.py"]))
        assert not any(f" {value} " in mask_prose(text) for value in (SSN, EIN, CARD))


@pytest.mark.parametrize("text", ["send_invoice('<S>')", "Paid by phone: <C>"])
def test_what_is_done_with_a_value_is_not_a_label_for_it(text):
    (value,) = find_values(filled(text))
    assert not value.called_other
