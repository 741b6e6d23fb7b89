"""Reads users' files: the clean file's result, or a message that names the line, the value and the fix."""
