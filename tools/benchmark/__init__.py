"""The implementation of tools/bench."""
