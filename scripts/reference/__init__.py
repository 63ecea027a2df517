"""Oracles and workloads, which the tests and the benchmarks share."""
