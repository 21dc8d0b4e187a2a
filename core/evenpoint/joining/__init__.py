"""Which row of a prediction file is which document, and which documents all models answer."""
