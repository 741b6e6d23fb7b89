"""What follow-up experiments share: a budget of fits, plans of draws, and ways to vary a run."""
