"""Whether a change weakens tests, from the two versions of each file alone.

`find` is the way in, and `places` has the kinds of weakening.

Reading: `outline` finds the tests of a file in one of the `languages`, and `body` reads
one of them: its `assertions`, its `cases` and its `skips`. A new framework's names go
in `assertion_names`.

Comparing: `files` picks the tests that differ, `pairing` says what became of each, and
`comparison` what it lost, by the `strength` of its `edits`.

Deciding: a loss blocks only if the diff proves it. It is a hint for reviewers where
`stand_ins` finds something among the `additions` that may take its place, where one of
the `conditions` only moved, or where an edit cannot be read with `certainty`.

`settings` does the same for test runners. A new one goes in `settings_files` and
`settings_names`.
"""
