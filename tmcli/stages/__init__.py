"""The pipeline: each stage loads artifacts, computes, and commits a new one."""
