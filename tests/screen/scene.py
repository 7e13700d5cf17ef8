"""Changes to review."""

import shutil

from gates.change.change import signed_trees, staged_change
from gates.screen.assignment import Assignment
from tests.world import PANEL, PASSING, ROOT

LINES = "".join(f"n{number} = {number}\n" for number in range(1, 61))
CART = "src/checkout/cart.py"
COUPONS = '''\
"""Coupons take a share off the goods, never off the shipping."""

RATES = {"WELCOME": 10, "SPRING": 15}


def discount(amount, code):
    if code is None:
        return 0
    return amount * RATES[code.upper()] // 100
'''
TEST = """\
from checkout.coupons import discount


def test_a_coupon_takes_its_share():
    assert discount(1000, "welcome") == 100
"""
FINDING = {
    "severity": "important",
    "path": CART,
    "line": 27,
    "message": "Shipping is worked out before the discount, so a cart that a coupon "
    "takes below the threshold still ships free.",
    "suggestion": "Pass the discounted amount to shipping().",
}
SMALL_FINDING = {
    "severity": "minor",
    "path": "src/checkout/coupons.py",
    "line": 9,
    "message": "An unknown code raises a bare KeyError.",
}


def stage_coupons(clone):
    junk = shutil.ignore_patterns("__pycache__", ".pre-commit-config.yaml")
    shutil.copytree(ROOT / "sample-repo", clone.path, dirs_exist_ok=True, ignore=junk)
    clone.git("add", ".")
    clone.commit(message="A shop")
    cart = (clone.path / CART).read_text()
    for old, new in {
        "NamedTuple\n\n": "NamedTuple\n\nfrom checkout.coupons import discount\n\n",
        "def total(items):": "def total(items, coupon=None):",
        "return amount + ": "return amount - discount(amount, coupon) + ",
    }.items():
        cart = cart.replace(old, new)
    clone.stage(
        {
            CART: cart,
            "src/checkout/coupons.py": COUPONS,
            "tests/test_coupons.py": TEST,
            "docs/coupons.md": "# Coupons\n\nA cart takes one coupon.\n",
        }
    )


def agents_object(clone):
    failing = PASSING | {"quality": "fail", "summary": "Free shipping leaks."}
    clone.agents_report(names=PANEL[:1], report=failing | {"findings": [FINDING]})
    clone.agents_report(names=PANEL[1:2])
    both = failing | {"findings": [FINDING, SMALL_FINDING]}
    clone.agents_report(names=PANEL[2:], report=both)


def assignment(repo, **more):
    """Of the staged change."""
    change = staged_change(repo)
    tree = signed_trees(repo, change)[1]
    usual = Assignment(change, tree, "ann", "1.{}".format, lambda _: [], "key")
    return usual._replace(**more)
