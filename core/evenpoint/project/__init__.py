"""Saved work: the `.evenpoint` file. docs/project-format.md describes it."""
