"""What every floor needs: errors, translation, progress, limits, files, arrays and spelling."""
