# With `--no-compile`, pip leaves each module to be compiled when it is first used, which most never are.
# Hooks share one environment only if they all name it.
- id: commit-gates
  name: commit gates
  description: The agents gate, the PII gate and the review gate, in one process.
  entry: gates check --all-gates
  args: [--]  # A file's name may start with a dash.
  language: python
  additional_dependencies: [--no-compile]
  stages: [pre-commit]
  always_run: true
  require_serial: true

# The next three are for those who want one gate alone.
# `verbose` because a passing hook's output is otherwise hidden, and a pass can carry a notice.
- id: agents-gate
  name: agents gate
  description: Blocks reviewers that can write, and agent definitions that Claude Code would not load.
  entry: gates lint-agents --staged
  language: python
  additional_dependencies: [--no-compile]
  stages: [pre-commit]
  files: '(^|/)agents/.*\.md$|^\.gates/policy\.toml$'
  always_run: true
  require_serial: true
  verbose: true

- id: pii-gate
  name: pii gate
  description: Blocks SSNs, EINs, birth dates and card numbers in the lines that a commit adds.
  entry: gates pii
  args: [--]  # A file's name may start with a dash.
  language: python
  additional_dependencies: [--no-compile]
  stages: [pre-commit]
  require_serial: true
  verbose: true

- id: review-gate
  name: review gate
  description: Blocks a commit of tests and code until signed review records match the staged tree.
  entry: gates check
  language: python
  additional_dependencies: [--no-compile]
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  verbose: true

- id: push-gate
  name: push gate
  description: Blocks a push that lands a change without the reviews it needs.
  entry: gates verify
  language: python
  additional_dependencies: [--no-compile]
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  verbose: true
