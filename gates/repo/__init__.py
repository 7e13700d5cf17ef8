"""All talk with git. Imports nothing else of ours."""
