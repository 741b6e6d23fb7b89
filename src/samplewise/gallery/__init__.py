"""Named experiments, each a short script over the public interface."""
