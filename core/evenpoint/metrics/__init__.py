"""Arrays in, numbers out. An undefined figure is NaN."""
