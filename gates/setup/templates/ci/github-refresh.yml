# GitHub shows one check for the last push and another for the last review. When they
# disagree, this reruns the older. It fetches no code, and decides nothing.
name: gates refresh

on:
  workflow_run:
    workflows: [gates]
    types: [completed]

permissions:
  actions: write

jobs:
  refresh:
    if: github.event.workflow_run.run_attempt == 1 && github.event.workflow_run.event != 'merge_group'
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - name: Rerun an outdated check
        shell: bash
        env:
          TOKEN: ${{ github.token }}
          WORKFLOW: ${{ github.event.workflow_run.workflow_id }}
          COMMIT: ${{ github.event.workflow_run.head_sha }}
        run: |
          api() {
            curl -fsS -X "$1" -H "Authorization: Bearer $TOKEN" \
              "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/actions/$2"
          }
          outdated=$(api GET "workflows/$WORKFLOW/runs?per_page=100&head_sha=$COMMIT" | jq '
            .workflow_runs | group_by(.event) | map(max_by(.id))
            | select(all(.status == "completed"))
            | select(map(.conclusion) | unique | length > 1)
            | min_by(.run_started_at).id')
          if [ -n "$outdated" ]; then api POST "runs/$outdated/rerun"; fi
