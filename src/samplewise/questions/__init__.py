"""One folder for each public question."""
