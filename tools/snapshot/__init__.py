"""The implementation of tools/snapshots."""
