"""Reads and checks operator specs."""
