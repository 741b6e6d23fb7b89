"""What a table says about its own labels. Several questions ask."""
