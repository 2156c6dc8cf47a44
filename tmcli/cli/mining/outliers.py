from tmcli.cli.common import Seed
from tmcli.cli.mining.flags import MaterialFlags, Top
from tmcli.stages.mining.settings import TOP


def command(*, top: Top = TOP, seed: Seed = 0, source: MaterialFlags) -> None:
    """Find the documents least like the others, and the words that make them so.

    \b
    tmcli mine outliers
    tmcli mine outliers --where label=billing --top 5
    """
    from tmcli.stages.mining.outliers import outliers

    with source.material() as material:
        rows = outliers(material, top, seed)
    source.common.out.rows(rows, ["id", "score", "terms", "example"])
