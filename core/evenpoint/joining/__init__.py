"""Predictions onto the corpus: which row is which document, what each model says, and on which documents."""
