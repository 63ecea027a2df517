"""Runs an operator from its spec: on the CPU, on the simulator, under autograd and in ONNX."""
