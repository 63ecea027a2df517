"""Turns a package's specs into its boilerplate, and writes new operators and packages. Needs no torch."""
