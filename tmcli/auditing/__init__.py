"""What may be wrong with a corpus. docs/audit.md gives the methods."""
