"""Whether a change weakens tests, from the two versions of each file alone.

`find` is the way in, and `places` has the kinds of weakening.

Reading: `outline` finds the tests of a file in one of the `languages`, and `body` reads
one of them: its `assertions`, its `cases` and its `skips`. A new framework's names go
in `assertion_names`.

Comparing: `files` picks the tests that differ, `pairing` says what became of each, and
`comparison` what it lost, by the `strength` of its `edits`, less the `gains` elsewhere.

`settings` does the same for test runners. A new one goes in `settings_files` and
`settings_names`.
"""
