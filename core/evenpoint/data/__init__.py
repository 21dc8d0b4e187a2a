"""The frozen values that pass between the floors: corpus, labels, scores, evaluation and options."""
