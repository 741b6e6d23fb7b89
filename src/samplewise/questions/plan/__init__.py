"""How many rows a risk model needs, before there are any."""
