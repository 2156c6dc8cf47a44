"""The feature types and the lowest document frequency that suit some training documents."""

# Below this many training documents, a term seen once is still worth having.
_FEW_DOCUMENTS = 1000


def default_types() -> tuple[str, ...]:
    return ("words:1-2",)


def default_min_df(documents: int) -> int:
    return 1 if documents < _FEW_DOCUMENTS else 2
