"""One module per spec in op_host. What a module lists in `__all__` becomes `cannery.<name>`."""
