name: gates
description: Checks that what a pull request lands has the reviews that its base requires
inputs:
  token:
    description: Reads the repository and the pull request's reviews
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - name: Install gates
      shell: bash
      # -I keeps Python from importing anything out of a checkout.
      run: |
        python3 -I -m venv "$RUNNER_TEMP/gates"
        "$RUNNER_TEMP/gates/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Verify the reviews
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        # If the base pins this very version, it is not installed again.
        GATES_PACKAGE: git+${{ github.server_url }}/${{ github.action_repository }}@${{ github.action_ref }}
      run: |
        "$RUNNER_TEMP/gates/bin/gates" ci
