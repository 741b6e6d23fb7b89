"""Which labels to look at again."""
