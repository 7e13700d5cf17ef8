import sys

from tests.world import ROOT


def test_the_demo_runs_to_its_end_and_leaves_nothing(blank, tmp_path):
    (tmp_path / "temp").mkdir()
    done = blank.run(
        sys.executable,
        ROOT / "demo/run.py",
        env={"TMPDIR": str(tmp_path / "temp")},
        code=0,
    )
    assert "src/checkout/coupons.py:5: they never reach this line" in done.stdout
    assert "Every step ended as expected" in done.stdout
    assert list((tmp_path / "temp").iterdir()) == []
