"""What counts as a copy, unless the user says otherwise."""

THRESHOLD = 0.8
# Below this, a signature of bounded size misses many pairs.
LOWEST_THRESHOLD = 0.2
SHINGLE_WORDS = 3
PASSAGE_WORDS = 20
