import os
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from tmcli import feedback
from tmcli.cli.common import Common
from tmcli.cli.completion import ModelOrFile
from tmcli.errors import InputError

_TERMS_SHOWN, _FEATURES_SHOWN = 10, 3


def command(
    text: Annotated[
        str | None, Argument(metavar="[TEXT]", help="A text to explain, or - for standard input. With none, the model.")
    ] = None,
    *,
    ids: Annotated[
        list[str] | None, Option("--id", metavar="ID", help="A document of the corpus, or of --file; repeatable.")
    ] = None,
    file: Annotated[str | None, Option(metavar="PATH", help="Explain the documents in a file.")] = None,
    model: ModelOrFile = None,
    label: Annotated[str | None, Option(metavar="CLASS", help="Explain this class, chosen or not.")] = None,
    against: Annotated[
        str | None, Option(metavar="CLASS", help="Why not this class; by default, the runner-up.")
    ] = None,
    top: Annotated[
        int | None,
        Option(min=1, max=10_000, metavar="N", help=f"Terms to list: {_TERMS_SHOWN}, or {_FEATURES_SHOWN} a token."),
    ] = None,
    neighbours: Annotated[
        int, Option("--neighbours", "--neighbors", min=0, max=1000, metavar="N", help="Training documents to list.")
    ] = 3,
    column: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="Metadata for TEXT, if the model reads any; repeatable.")
    ] = None,
    common: Common,
) -> None:
    """Show a model's strongest terms, its tree or its rules; or each term's share of one decision.

    Of a tagger, it shows the strongest features of each type or tag; or those that decide each token of a text.

    \b
    tmcli explain --top 20
    tmcli explain 'I was charged twice' --against delivery
    tmcli explain --id 1042 --model production
    """
    if text is not None and (ids or file):
        raise InputError("give either a text, or --id and --file")
    if column and text in (None, "-"):
        raise InputError("--column goes with a text; documents bring their own columns")
    if against is not None and text is None and not (ids or file):
        raise InputError("--against is about one decision; add a text, --id or --file")
    for assignment in column or ():
        if "=" not in assignment:
            raise InputError(f"--column takes NAME=VALUE, not {assignment!r}")
    from tmcli.cli.explanation_views import show_explanation, show_overview
    from tmcli.cli.tag_explanations import show_tagger, show_tags
    from tmcli.stages.explain import Document, Explainer, read_documents
    from tmcli.stages.tagging.explain import TagExplainer, names_tagger

    with common.pipeline() as pipeline:
        project, workers, out = pipeline.project, pipeline.workers, common.out
        explainer = TagExplainer(project, model) if names_tagger(project, model) else Explainer(project, model, workers)
        if path := "-" if text == "-" else file:
            documents = read_documents(explainer.model, path, ids or (), workers)
        elif ids:
            documents = explainer.documents(ids)
        elif text is not None:
            if os.path.isfile(text):
                feedback.note(f"{text} is taken as the text itself; --file explains what the file holds")
            cells = {name: [value] for name, _, value in (pair.partition("=") for pair in column or ())}
            if isinstance(explainer, Explainer):
                explainer.check_columns(cells)
            elif column or explainer.model.features.columns:
                raise InputError(
                    "a tagger's columns have a value for each token, so they come only with --id or a CoNLL --file"
                    + "".join(f"; this one reads {name!r}" for name in explainer.model.features.columns[:1])
                )
            # Bytes that the shell passed and that are no text.
            documents = [Document(text.encode(errors="replace").decode(), columns=cells)]
        elif isinstance(explainer, TagExplainer):
            show_tagger(out, explainer.overview(top or _TERMS_SHOWN, label))
            return
        else:
            overview = explainer.overview(top or _TERMS_SHOWN, label)
            if common.json:
                out.record(asdict(overview))
            else:
                show_overview(out, overview)
            return
        if isinstance(explainer, TagExplainer):
            for document in documents:
                show_tags(out, explainer.explain(document, top or _FEATURES_SHOWN, label, against))
            return
        for number, found in enumerate(explainer.explain(documents, neighbours, label, against)):
            if common.json:
                facts = asdict(found)
                out.record({"id": found.id, **facts.pop("prediction"), **facts})
            else:
                show_explanation(out, found, top or _TERMS_SHOWN, is_first=number == 0)
