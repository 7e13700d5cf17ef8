"""Each module prints ratios measured within one run. `make bench` runs them all against an installed wheel."""
