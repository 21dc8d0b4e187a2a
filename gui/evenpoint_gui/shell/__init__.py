"""The window around the tabs: menus, sidebar, status bar and dialogs."""
