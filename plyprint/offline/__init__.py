"""The commands that work on files, with no Redis."""
