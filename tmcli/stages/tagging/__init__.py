"""What the stages do when a corpus has its labels on tokens or spans."""
