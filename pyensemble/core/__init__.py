"""What every other folder stands on: errors, checks, display, compilation, R's arithmetic."""
