"""One folder for each coding agent, and the only place that names one."""
