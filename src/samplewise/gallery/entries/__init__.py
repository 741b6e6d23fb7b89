"""One module per experiment, each with a `run` that returns an `Exhibit`."""
