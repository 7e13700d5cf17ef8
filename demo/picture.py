"""Makes docs/review-screen.svg from the real program: python -m demo.picture"""

import re
import tempfile
from pathlib import Path

from tests.screen.scene import agents_object, stage_coupons
from tests.screen.terminal import Terminal
from tests.world import ROOT, Machine

PICTURE = ROOT / "docs" / "review-screen.svg"


def self_contained(svg):
    """It loads no font from elsewhere, and the same screen gives the same file."""
    svg = re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    fonts = "ui-monospace, Menlo, Consolas, DejaVu Sans Mono, monospace"
    svg = svg.replace("Fira Code, monospace", fonts)
    return re.sub(r"terminal-\d+", "screen", svg)


def main():
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder, "home"), "author")
        clone = machine.new_repo(Path(folder, "shop")).adopt()
        stage_coupons(clone)
        agents_object(clone)
        # With these, Textual saves its screen after three seconds, and leaves.
        env = {
            "TEXTUAL_SCREENSHOT": "3",
            "TEXTUAL_SCREENSHOT_LOCATION": folder,
            "TEXTUAL_SCREENSHOT_FILENAME": "screen.svg",
        }
        with Terminal(clone, env, size=(112, 24)) as terminal:
            terminal.exit_code()
        PICTURE.write_text(self_contained(Path(folder, "screen.svg").read_text()))
    print(f"Wrote {PICTURE.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
