"""What can be asked of the miners. Imports no array library."""

from decimal import Decimal
from math import ceil

from tmcli.errors import InputError
from tmcli.frozen import frozen

TOP = 20
# Of a concordance's lines: the characters on each side.
WIDTH = 40
MOST_SETS = 2_000_000
MAX_SIZE = 4


@frozen
class SetOptions:
    # A share below 1, or a count.
    min_support: float | None = None
    max_size: int | None = None
    unit: str = "document"
    # "keywords" or "terms". By default, keywords unless there is a `min_support`.
    items: str | None = None
    max_sets: int | None = None

    @property
    def is_overview(self) -> bool:
        """Whether it is for tmcli to pick what is worth reading."""
        return self.min_support is None

    def support_among(self, transactions: int) -> int:
        if self.min_support is None:
            return max(2 if transactions < 100 else 3, ceil(transactions / 500))
        if self.min_support >= 1:
            return int(self.min_support)
        # In floating point, 7% of 100 is a little over 7.
        return max(ceil(Decimal(repr(self.min_support)) * transactions), 1)


def parse_support(text: str | None) -> float | None:
    if text is None:
        return None
    try:
        value = Decimal(text.strip().removesuffix("%")) / (100 if "%" in text else 1)
        # 1 is a count, and 1.0 or 100% is every transaction.
        if value == 1 and text.strip() != "1":
            return 1 - 1e-12
        if 0 < value < 1 or (0 < value < 2**31 and value == int(value) and "%" not in text):
            return float(value)
    except ArithmeticError:
        pass
    raise InputError(f"--min-support takes a share such as 0.01 or 1%, or a count such as 5; not {text!r}")
