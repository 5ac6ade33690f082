"""The whole study: `running` does the work, `result` holds it, and `settings` repeats it."""
