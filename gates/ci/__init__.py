"""The CI job: what a code host asks to have judged, and by which version of gates."""
