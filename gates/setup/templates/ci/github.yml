name: gates

on:
  pull_request:
    types: [opened, synchronize, reopened, edited] # `edited`: a new base
  pull_request_review:
    types: [submitted, dismissed]
  merge_group:

permissions:
  contents: read
  issues: read # where GitHub lists changes of the base
  pull-requests: read

jobs:
  gates:
    # A check belongs to a commit. With the base in its name, it stands for no other.
    name: gates into ${{ github.event.merge_group.base_ref || format('refs/heads/{0}', github.event.pull_request.base.ref) }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - name: Install gates
        env:
          GATES_PACKAGE: ${{ vars.GATES_PACKAGE }}
        run: |
          : "${GATES_PACKAGE:?Set this repository variable to a pip requirement for gates}"
          python3 -I -m venv "$RUNNER_TEMP/gates"
          "$RUNNER_TEMP/gates/bin/pip" install --quiet "$GATES_PACKAGE"
      - name: Verify the reviews
        env:
          GATES_PACKAGE: ${{ vars.GATES_PACKAGE }}
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          "$RUNNER_TEMP/gates/bin/gates" ci
