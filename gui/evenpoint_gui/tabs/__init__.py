"""A file per tab: controls and layout, no arithmetic."""
