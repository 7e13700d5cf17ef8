"""A loss blocks where the diff proves it, and is a hint where it cannot tell."""

import pytest

from gates.change.weakened_tests.files import in_tests
from gates.change.weakened_tests.places import Versions

TOTAL = """\
def test_total(shop):
    cart = shop.new_cart()
    cart.add("tea", 2)
    assert cart.total() == 20
    assert cart.names() == ["tea"]
"""
COUPON = """\
def test_expired_coupon(shop):
    coupon = shop.coupon("SUMMER")
    assert coupon.is_expired()
    assert coupon.rate == 15
"""
UNRELATED = 'def test_owner(shop):\n    assert shop.owner == "ann"\n'
CHECK = "    assert cart.total() == 20\n"


def ported(call):
    """Enough tests that changing their `call` makes the change a rewrite."""
    test = "def test_{0}(api):\n    page = {1}\n    assert page.number == {0}\n"
    return "".join(test.format(n, call.format(f"p{n}")) for n in range(2, 9))


BEFORE_PORT, AFTER_PORT = ported("api.get({})"), ported("fetch(api, {})")

PROVED = {
    "an unrelated test replaces one": (TOTAL + COUPON, TOTAL + UNRELATED),
    "an unrelated test comes with a removal": (
        TOTAL,
        TOTAL.replace(CHECK, "") + UNRELATED,
    ),
    "an unrelated assertion replaces one": (
        TOTAL,
        TOTAL.replace(CHECK, '    assert shop.owner == "ann"\n'),
    ),
    "a trivial one replaces it while a step changes": (
        TOTAL,
        TOTAL.replace(CHECK, "    assert shop is not None\n").replace(".add", ".put"),
    ),
    "a value changes while a step does": (
        TOTAL,
        TOTAL.replace("20", "21").replace(".add", ".put"),
    ),
    "a helper that nothing calls has it": (
        TOTAL,
        TOTAL.replace(CHECK, "") + f"def check(cart):\n{CHECK}",
    ),
    "a skipped test has it": (
        TOTAL,
        TOTAL.replace(CHECK, "") + f"@pytest.mark.skip\ndef test_b(cart):\n{CHECK}",
    ),
    "a table leaves out one of them": (
        "def test_a():\n    assert a(3) == 6\n    assert a(4) == 8\n",
        '@pytest.mark.parametrize("n, m", [(3, 6)])\n'
        "def test_a(n, m):\n    assert a(n) == m\n",
    ),
    "many assertions are emptied at once": (
        BEFORE_PORT,
        BEFORE_PORT.replace("number ==", "number is not None #"),
    ),
    "a value changes beside a port": (
        TOTAL + BEFORE_PORT,
        TOTAL.replace("20", "21") + AFTER_PORT,
    ),
    "an assertion goes beside a port": (
        TOTAL + BEFORE_PORT,
        TOTAL.replace(CHECK, "") + AFTER_PORT,
    ),
    "a test goes beside a port": (COUPON + BEFORE_PORT, AFTER_PORT),
    "a test is skipped as it is ported": (
        BEFORE_PORT,
        "@pytest.mark.skip\n" + AFTER_PORT,
    ),
}
IN_DOUBT = {
    "a test is rewritten": (
        TOTAL,
        "def test_total(shop):\n"
        '    receipt = checkout(shop, basket_of("tea", 2))\n'
        '    assert receipt.text == "2 tea: twenty"\n',
    ),
    "a helper takes over": (
        TOTAL,
        TOTAL.replace(CHECK, "    is_paid(cart)\n")
        + "def is_paid(cart):\n    assert cart.balance() == 0\n",
    ),
    "a helper checks in other words": (
        "def is_paid(cart):\n    assert cart.balance() == 0\n",
        "def is_paid(cart):\n    assert ledger(cart).debts == [None]\n",
    ),
    "one comparison takes in two": (
        TOTAL,
        TOTAL.partition(CHECK)[0] + '    assert dump(cart) == {"tea": 20}\n',
    ),
    "a test is split": (
        COUPON,
        'def test_a(shop):\n    assert shop.coupon("SUMMER").is_expired()\n'
        'def test_b(shop):\n    assert rate_of(shop, "SUMMER", day=1, year=2) == 15\n',
    ),
    "an assertion changes its form in a port": (
        TOTAL + BEFORE_PORT,
        TOTAL.replace(CHECK, "    assert is_paid(shop)\n") + AFTER_PORT,
    ),
    "an input is also what is expected": (
        'def test_a():\n    text = "a"\n    save(text)\n    assert load() == text\n',
        'def test_a():\n    text = "b"\n    save(text)\n    assert load() == text\n',
    ),
}


def found(old, new):
    return in_tests([Versions("test_shop.py", old, new)], hints=True)


@pytest.mark.parametrize("name", PROVED)
def test_a_proved_loss_blocks(name):
    assert any(place.blocks for place in found(*PROVED[name]))


@pytest.mark.parametrize("name", IN_DOUBT)
def test_a_loss_in_doubt_is_a_hint(name):
    assert {place.kind for place in found(*IN_DOUBT[name])} == {"rewritten-assertion"}


TABLE = """\
@pytest.mark.parametrize("s, n", [("1", 1), ("22", 22), ("-3", -3)])
def test_parse(s, n):
    assert len(str(parse(s))) == n
"""
SHORTER = TABLE.replace(', ("22", 22)', "")
SUM = """\
def test_sum():
    result = total(parse("7"), 15)
    assert result.amount == pytest.approx(22.0, abs=0.01)
    assert result.gross == 22
"""
SIBLING = SUM.replace("test_sum", "test_other").replace("15", "16")
NO_STAND_IN = {
    "a rename": SUM.replace("result", "out"),
    "a tighter tolerance": SUM.replace("0.01", "0.001"),
    "a new test of other code": SUM + "def test_b():\n    assert len(fee(22)) == 5\n",
    "a new table for other code": SUM + TABLE.replace("parse", "fee"),
}


def blocking(*files):
    return [place.kind for place in in_tests(files, hints=False) if place.blocks]


@pytest.mark.parametrize("name", NO_STAND_IN)
def test_a_row_is_lost_although_its_number_is_on_a_changed_line(name):
    file = Versions("test_a.py", TABLE + SUM, SHORTER + NO_STAND_IN[name])
    assert blocking(file) == ["deleted-case"]


def test_a_row_is_lost_although_another_language_has_it():
    other = Versions("a.test.js", "", "it('a', () => { expect(parse('22')).toBe(22) })")
    assert blocking(Versions("test_a.py", TABLE, SHORTER), other) == ["deleted-case"]


@pytest.mark.parametrize(
    "home",
    [
        SUM + 'def test_b():\n    assert parse("22") == 22\n',
        SUM + '    assert parse("22") == 22\n',
        SUM + TABLE.replace("test_parse", "test_b"),
        SUM + "def read(s):\n    return parse(s)\n"
        'def test_b():\n    assert read("22") == 22\n',
    ],
)
def test_a_row_may_move_to_a_new_check_of_the_same_code(home):
    assert not blocking(Versions("test_a.py", TABLE + SUM, SHORTER + home))


def test_a_row_may_move_while_the_code_is_renamed():
    new = SHORTER + 'def test_b():\n    assert parse("22") == 22\n'
    assert not blocking(Versions("test_a.py", TABLE, new.replace("parse(", "read(")))


def test_a_rename_stands_in_for_no_assertion_beside_it():
    new = SUM.replace("    assert result.gross == 22\n", "").replace("result", "out")
    assert blocking(Versions("test_a.py", SUM, new)) == ["removed-assertion"]


def test_a_rename_stands_in_for_no_test():
    new = SUM.replace("result", "out")
    assert blocking(Versions("test_a.py", SUM + SIBLING, new)) == ["deleted-test"]


def test_a_table_for_other_code_stands_in_for_no_assertion():
    old = "def test_a():\n    assert fee(22) == 22\n    assert fee(5) == 6\n"
    new = old.replace("    assert fee(22) == 22\n", "")
    new += TABLE.replace("parse", "read") + "    assert shop.fees\n"
    assert blocking(Versions("test_a.py", old, new)) == ["removed-assertion"]


def test_a_new_file_may_stand_in():
    moved = f"def test_b(cart):\n{CHECK}"
    edited = Versions("test_a.py", TOTAL, TOTAL.replace(CHECK, ""))
    assert in_tests([edited], hints=False)
    assert not in_tests([edited, Versions("test_b.py", "", moved)], hints=False)


def test_brackets_of_any_depth_end_a_test():
    deep = "it('a', () => { expect(" + "[" * 20 + "]" * 20 + ").toBe(1) })\n"
    other = "it('b', () => { expect(b()).toBe(2) })\n"
    (place,) = in_tests([Versions("a.test.js", deep + other, deep)], hints=False)
    assert (place.line, place.kind) == (2, "deleted-test")
