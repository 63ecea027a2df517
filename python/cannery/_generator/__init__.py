"""Operator specs, and the generator that turns them into registration code. Needs no torch."""
