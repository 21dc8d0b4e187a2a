"""What each tab and each chapter of the report says, as blocks."""
