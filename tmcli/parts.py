"""The parts of a split. Their positions are the codes that artifacts store."""

PARTS = ("train", "validation", "test", "unlabelled", "unused")
TRAIN, VALIDATION, TEST, UNLABELLED, UNUSED = range(len(PARTS))
UNASSIGNED = -1
