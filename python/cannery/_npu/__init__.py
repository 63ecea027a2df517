"""Running on NPUs through torch_npu, and the virtual NPU. Importing this imports no torch."""
