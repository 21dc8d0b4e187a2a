"""What Qt and the operating system need before a window can show."""
