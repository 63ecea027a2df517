"""Puts the drop-in calls of cannery.compat into libraries that stay unmodified. Needs no torch to start."""
