"""Arguments, reading files and exit codes."""
