"""Where rows come from: a table, a simulator or a discrete distribution."""
