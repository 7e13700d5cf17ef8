# Local hooks only, so nothing is downloaded.
repos:
  - repo: local
    hooks:
      - id: no-breakpoints
        name: no breakpoints
        language: pygrep
        entry: '\bbreakpoint\(\)'
        types: [python]
