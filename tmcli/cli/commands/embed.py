from typing import Annotated

from typer import Option

from tmcli.cli.common import Common, CorpusRef, Force, NameAfterInput
from tmcli.cli.output import Output
from tmcli.embeddings.names import DEFAULT_ENCODER
from tmcli.project.manifest import Json
from tmcli.project.refs import DEFAULT, Ref
from tmcli.stages.options import EmbedOptions


def command(
    *,
    encoder: Annotated[
        str, Option(metavar="NAME", help="A sentence encoder in ONNX form: its name on the hub, or its folder.")
    ] = DEFAULT_ENCODER,
    strip: Annotated[
        list[str] | None, Option(metavar="PART", help="Leave out what `preprocess --strip` does; repeatable.")
    ] = None,
    corpus: CorpusRef = None,
    name: NameAfterInput = None,
    force: Force = False,
    common: Common,
) -> None:
    """Encode each document as a vector now. Otherwise the first command that needs the vectors does.

    \b
    tmcli embed
    tmcli embed --encoder ./my-encoder
    """
    from tmcli.stages.embed import embed

    with common.pipeline() as pipeline:
        options = EmbedOptions(encoder, tuple(strip or ()))
        common.report(embed(pipeline, Ref.parse("corpus", corpus or DEFAULT), name, options, force), render)


def render(out: Output, summary: Json) -> None:
    out.facts({name: summary[name] for name in ("documents", "encoder", "dimensions", "encoded")})
