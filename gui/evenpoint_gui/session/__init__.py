"""The open project as the widgets see it, and the thread that works on it."""
