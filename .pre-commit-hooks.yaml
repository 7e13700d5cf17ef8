# `verbose` because a passing hook's output is otherwise hidden, and a pass can carry a notice.
- id: review-gate
  name: review gate
  description: Blocks a commit of tests and code until signed review records match the staged tree.
  entry: gates check
  language: python
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  verbose: true

- id: push-gate
  name: push gate
  description: Blocks a push that holds a commit without the reviews it needs.
  entry: gates verify
  language: python
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  verbose: true
