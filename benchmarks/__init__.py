"""Each module prints ratios within one run. `make bench` runs them on a wheel."""
