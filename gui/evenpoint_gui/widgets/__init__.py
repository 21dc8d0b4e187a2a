"""The controls, colours and small dialogs that every screen shares."""
