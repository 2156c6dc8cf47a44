import os
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from tmcli import feedback
from tmcli.cli.common import Common
from tmcli.errors import InputError

_TERMS_SHOWN = 10


def command(
    text: Annotated[
        str | None, Argument(metavar="[TEXT]", help="A text to explain, or - for standard input. With none, the model.")
    ] = None,
    *,
    ids: Annotated[
        list[str] | None, Option("--id", metavar="ID", help="A document of the corpus, or of --file; repeatable.")
    ] = None,
    file: Annotated[str | None, Option(metavar="PATH", help="Explain the documents in a file.")] = None,
    model: Annotated[str | None, Option(metavar="REF|FILE", help="A model of the project, or an exported one.")] = None,
    label: Annotated[str | None, Option(metavar="CLASS", help="Explain this class, chosen or not.")] = None,
    against: Annotated[
        str | None, Option(metavar="CLASS", help="Why not this class; by default, the runner-up.")
    ] = None,
    top: Annotated[int, Option(min=1, max=10_000, metavar="N", help="How many terms to list.")] = _TERMS_SHOWN,
    neighbours: Annotated[
        int, Option("--neighbours", "--neighbors", min=0, max=1000, metavar="N", help="Training documents to list.")
    ] = 3,
    column: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="Metadata for TEXT, if the model reads any; repeatable.")
    ] = None,
    common: Common,
) -> None:
    """Show a model's strongest terms, its tree or its rules; or each term's share of one decision.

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
    from tmcli.stages.explain import Document, Explainer, read_documents

    with common.pipeline() as pipeline:
        explainer = Explainer(pipeline.project, model, pipeline.workers)
        if path := "-" if text == "-" else file:
            documents = read_documents(explainer.model, path, ids or (), pipeline.workers)
        elif ids:
            documents = explainer.documents(ids)
        elif text is not None:
            if os.path.isfile(text):
                feedback.note(f"{text} is taken as the text itself; --file explains what the file holds")
            cells = {name: [value] for name, _, value in (pair.partition("=") for pair in column or ())}
            explainer.check_columns(cells)
            # Bytes that the shell passed and that are no text.
            documents = [Document(text.encode(errors="replace").decode(), columns=cells)]
        else:
            overview = explainer.overview(top, label)
            if common.json:
                common.out.record(asdict(overview))
            else:
                show_overview(common.out, overview)
            return
        for number, found in enumerate(explainer.explain(documents, neighbours, label, against)):
            if common.json:
                facts = asdict(found)
                common.out.record({"id": found.id, **facts.pop("prediction"), **facts})
            else:
                show_explanation(common.out, found, top, is_first=number == 0)
