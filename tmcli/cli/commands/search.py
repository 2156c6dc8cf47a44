from typing import Annotated

from typer import Argument, Option

from tmcli.cli.common import Common, CorpusRef, TokensRef, refs
from tmcli.cli.output import Marked


def command(
    query: Annotated[list[str], Argument(metavar="QUERY", help="What to look for.")],
    *,
    top: Annotated[int, Option(min=1, metavar="N", help="How many hits to show.")] = 10,
    corpus: CorpusRef = None,
    tokens: TokensRef = None,
    common: Common,
) -> None:
    """Find the documents that best match a query.

    \b
    tmcli search 'late refund'
    """
    import numpy as np

    from tmcli.retrieval.models import Bm25
    from tmcli.retrieval.queries import Bags
    from tmcli.retrieval.settings import Settings
    from tmcli.retrieval.snippets import snippets
    from tmcli.retrieval.top import Hits, Leaders
    from tmcli.stages.stored.index import open_index

    with common.pipeline() as pipeline:
        index = open_index(pipeline.inputs(["index"], refs(corpus=corpus, tokens=tokens))["index"].artifact)
        model = Bm25(index, Settings(), Bags.counted(*index.vocabulary.analyze([" ".join(query)])))
        leaders = Leaders(model.queries, model.prior_weights, min(top, len(index)))
        for number in index.segments:
            postings, _ = model.weigh(index.segment(number))
            leaders.offer(range(1), postings, index.id_ranks[index.span(number)], None, np.zeros(0, np.float32))
        hits = Hits.of_entries(index, leaders.entries)
        documents = hits.documents[hits.documents >= 0]
        texts = [segment.text(row) for segment, row in map(index.locate, documents.tolist())]
        shown = snippets(index.vocabulary, texts, dict(zip(model.queries.keys.tolist(), model.idf, strict=True)))
        rows = [
            {"id": id, "score": float(score), "snippet": Marked(snippet.text, snippet.matches)}
            for id, score, snippet in zip(index.ids(documents), hits.scores[0], shown, strict=False)
        ]
        common.out.rows(rows, ["id", "score", "snippet"])
