"""What CANN's build and runtime do for an operator project: `load`, `cannery check` and `cannery run`."""
