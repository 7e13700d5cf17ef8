"""What the `weakened-tests` rule costs `gates check`, against a bare Python start."""

import tempfile
from pathlib import Path

from benchmarks.timing import against_python, show
from tests.world import BIN, POLICY, Machine

CHECK = [BIN / "gates", "check"]
RULE = '[[rule]]\nwhen = "weakened-tests"\nagents = ["gates-qa-engineer"]\n'
PYTHON = '''

def test_total_{n}(cart):
    """Adds {n} of one item."""
    cart.add("tea", {n})
    cart.add("cup", price=2.5)
    assert cart.count("tea") == {n}
    assert cart.names() == ["tea", "cup"]
    with pytest.raises(ValueError, match="negative"):
        cart.add("tea", -1)
'''
JAVASCRIPT = """
it("adds {n} of one item", async () => {{
  const cart = await newCart({{ owner: "ann" }});
  cart.add("tea", {n});
  cart.add("cup", {{ price: 2.5 }});
  expect(cart.count("tea")).toBe({n});
  expect(cart.names()).toEqual(["tea", "cup"]);
  expect(() => cart.add("tea", -1)).toThrow("negative");
}});
"""
FILES = {"tests/test_cart.py": PYTHON, "src/cart.test.ts": JAVASCRIPT}


def tests(template, count):
    return "".join(template.format(n=n) for n in range(count))


def measure(clone, label, files, code, target="at most 5"):
    clone.git("reset", "-q", "--hard")
    clone.stage(files)
    clone.gates("check", code=code)
    show(f"check, {label}", against_python(clone, CHECK), target)


def main():
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder, "home"), "alice")
        without = machine.new_repo(Path(folder, "without")).adopt()
        clone = machine.new_repo(Path(folder, "with")).adopt(policy=POLICY + RULE)
        code = {"src/cart.py": "LIMIT = 1\n"}
        measure(without, "no test changed, without the rule", code, 0, "")
        measure(clone, "no test changed, with the rule", code, 0, "the same")
        for path, template in FILES.items():
            for count in (50, 300):
                text = tests(template, count)
                clone.git("reset", "-q", "--hard")
                clone.commit({path: text})
                size = f"{path}, {len(text.splitlines())} lines"
                added = tests(template, count + 1)
                measure(clone, f"{size}, a test added", {path: added}, 0)
                edited = text.replace("2.5", "3.5", 1)
                measure(clone, f"{size}, a test edited", {path: edited}, 0)
                weakened = text.replace('["tea", "cup"]', '["tea"]', 1)
                measure(clone, f"{size}, a test weakened", {path: weakened}, 1)


if __name__ == "__main__":
    main()
