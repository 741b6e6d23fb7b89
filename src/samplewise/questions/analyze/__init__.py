"""The whole job: puts the answers to the single questions together."""
