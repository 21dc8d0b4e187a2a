"""What the texts themselves show: features, the built-in model, near-duplicates and telling words."""
