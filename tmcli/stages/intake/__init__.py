"""The steps that `ingest` and `label` share in making a corpus."""
