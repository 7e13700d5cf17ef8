"""Whether a change weakens tests, from the two versions of each file alone.

`find` is the way in. `outline` finds a file's tests, `pairing` what became of each, and
`comparison` what each has lost: its `assertions`, its `cases`, or all by new `skips`.
`settings` does the same for a runner's settings.
"""
