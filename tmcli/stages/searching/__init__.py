"""What `tmcli search` does between the project and the ranking: one query, a batch, and scoring."""
