from typing import Annotated

from typer import Option

from tmcli.cli.common import Common, CorpusRef, Force, Name, refs
from tmcli.cli.output import Output
from tmcli.project.manifest import Json
from tmcli.project.refs import DEFAULT
from tmcli.stages.options import PreprocessOptions


def command(
    *,
    language: Annotated[str | None, Option(metavar="CODE", help="Such as en or de; detected by default.")] = None,
    stem: Annotated[bool | None, Option("--stem/--no-stem", help="Reduce words to Snowball stems.")] = None,
    lemmas: Annotated[bool, Option("--lemmas", help="Reduce words to their dictionary forms.")] = False,
    stop_words: Annotated[str | None, Option(metavar="none|CODE|FILE", help="The words to drop.")] = None,
    strip: Annotated[
        list[str] | None, Option(metavar="PART", help="Remove headers, quotes or signatures; repeatable.")
    ] = None,
    token_pattern: Annotated[
        str | None, Option(metavar="REGEX", help="What a token is, in place of the rules.")
    ] = None,
    preview: Annotated[str | None, Option(metavar="TEXT", help="Show each step on a text, and build nothing.")] = None,
    corpus: CorpusRef = None,
    name: Name = DEFAULT,
    force: Force = False,
    common: Common,
) -> None:
    """Cut the texts into tokens, once for all later stages.

    With no flag about stems or stop words, classifiers keep every word as it is, while search and clustering stem
    and drop stop words.

    \b
    tmcli preprocess --stem --stop-words en --strip quotes
    tmcli preprocess --preview "We've tried C++ twice" --language en
    """
    parts = tuple(sorted({part.strip() for given in strip or () for part in given.split(",")}))
    options = PreprocessOptions(language, stem, lemmas, stop_words, parts, token_pattern)
    with common.pipeline() as pipeline:
        if preview is None:
            common.report(pipeline.run("tokens", name, options, refs(corpus=corpus), force=force), render)
            return
        from tmcli.stages.previewing import preview_steps

        steps = preview_steps(pipeline.project, corpus, options, preview)
    if common.json:
        common.out.record(steps)
    else:
        common.out.facts(
            {key.replace("_", " "): " · ".join(v) if isinstance(v, list) else v for key, v in steps.items()}
        )


def render(out: Output, summary: Json) -> None:
    out.facts(
        {
            **{key: summary[key] for key in ("documents", "tokens", "vocabulary")},
            **{key: summary[key] or None for key in ("stopped", "empty")},
            "language": summary["language"] or "not clear",
        }
    )
