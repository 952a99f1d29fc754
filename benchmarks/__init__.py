"""Measurements for docs/performance.md. Each module is a program: python -m benchmarks.NAME."""
