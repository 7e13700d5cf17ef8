"""A thin file per command: `arguments(parser)` and `run(args)`, loaded when called."""
