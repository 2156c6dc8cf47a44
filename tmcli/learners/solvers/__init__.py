"""The inner loops of the learners, on matrices alone. They know nothing of classes, settings or shapes."""
