"""Benchmarks of rok against its peers. `tools/bench` runs them; each file in `groups` adds a group."""
