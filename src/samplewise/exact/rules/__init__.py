"""What a learner does with each count vector."""
