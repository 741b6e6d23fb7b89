"""A curve in, statements out. Nothing here fits a model."""
