"""Labels that may be wrong, and what people decided about them."""
