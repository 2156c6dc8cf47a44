"""Grows a few seed pairs into a list of related names. Nothing is stored."""

import csv
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from tmcli import feedback
from tmcli.arrays import Array
from tmcli.errors import InputError
from tmcli.features.listings import entry_lines
from tmcli.frozen import frozen
from tmcli.parallel import Workers
from tmcli.phrasing import listed
from tmcli.project.manifest import Json
from tmcli.stages import sources
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.tagging.material import Annotated
from tmcli.tagging.bootstrapping import Bootstrap, Findings, Mention, Pair, mentions_in
from tmcli.tagging.names import capitalised_names, name_key
from tmcli.tagging.passages import Passages, apart
from tmcli.tagging.tagger import Tagger
from tmcli.tagging.tokenizing import Habits, cut_texts
from tmcli.text.languages import detect_language
from tmcli.text.stop_words import built_in_stop_words
from tmcli.text.word_forms import has_stemmer, stem_words

_SENTENCES = 5


@frozen
class Mined:
    pairs: list[Json]
    patterns: list[Json]


def seed_pairs(written: Sequence[str], file: Path | None) -> list[tuple[str, str]]:
    """Each is two names with a tab, a bar, a semicolon or a comma between them."""
    lines = [("--pair", own) for own in written]
    if file:
        try:
            lines += entry_lines("seeds", str(file), {str(file): sources.text_of(str(file), file.read_bytes())})
        except OSError as error:
            raise InputError(f"{file}: {error.strerror}") from None
    if not lines:
        raise InputError("give a few known pairs, with --pair 'Acme,Boston' or in a file with --seeds FILE")
    pairs = []
    for where, line in lines:
        delimiter = next((sign for sign in "\t|;,，、،" if sign in line), ",")
        names = [
            name.strip()
            for name in next(csv.reader([" ".join(line.splitlines())], delimiter=delimiter, skipinitialspace=True), [])
        ]
        if len(names) != 2 or not all(names):
            raise InputError(f"{where}: {line!r} is not two names; write 'Acme,Boston', or 'Acme, Inc|Boston'")
        pairs.append((names[0], names[1]))
    return pairs


def mine_relations(
    corpus: Corpus,
    rows: Array,
    seeds: Sequence[tuple[str, str]],
    tagger: Tagger | None,
    rounds: int,
    top: int,
    workers: Workers,
) -> Mined:
    """Names are a tagger's spans, those annotated, or else capitalised words. The given pairs are not listed."""
    if tagger and not tagger.has_spans:
        raise InputError("--tagger must find spans, such as entities; this one gives each token a tag")
    habits = tagger.features.habits if tagger else Habits()
    bootstrap = Bootstrap(_mentions(corpus, rows, tagger, workers))
    matched = {seed: bootstrap.pairs_like(_keys(seed, habits)) for seed in seeds}
    if absent := [", ".join(seed) for seed, pairs in matched.items() if not pairs]:
        reason = f"no sentence has these as neighbouring names: {listed(absent)}"
        if len(absent) == len(matched):
            raise InputError(
                f"{reason}; `tmcli mine concordance NAME` shows a name's sentences, and"
                f" --tagger finds names that have no capitals"
            )
        feedback.note(reason)
    known = [pair for pairs in matched.values() for pair in pairs]
    found = bootstrap.run(known, rounds)
    new = sorted(
        set(found.evidence) - {*known, *(pair[::-1] for pair in known)},
        key=lambda pair: (-found.confidences[pair], -len(found.evidence[pair]), pair),
    )
    if not new:
        feedback.note("the wordings between the seeds join no other names; give more pairs")
    pairs = [_row(pair, found, bootstrap) for pair in new[: top or None]]
    wanted = sorted({row for own in pairs for row in own["examples"]})
    ids = dict(zip(wanted, corpus.values_at("id", rows[rows.searchsorted(wanted)]), strict=True))
    patterns = [
        {"pattern": bootstrap.spelled(pattern), "confidence": round(share, 6), "pairs": len(bootstrap.matches[pattern])}
        for pattern, share in sorted(found.reliabilities.items(), key=lambda item: (-item[1], item[0]))[: top or None]
    ]
    return Mined([{**own, "examples": [ids[row] for row in own["examples"]]} for own in pairs], patterns)


def _keys(seed: tuple[str, str], habits: Habits) -> Pair:
    first, second = (name_key(cut_texts([name], habits).forms) for name in seed)
    if not first or not second:
        raise InputError(f"the seed {', '.join(seed)!r} needs a letter or a digit in each name")
    return first, second


def _mentions(corpus: Corpus, rows: Array, tagger: Tagger | None, workers: Workers) -> list[Mention]:
    language = detect_language(corpus.facts["sample"]) or "en"
    stop_words = frozenset(built_in_stop_words(language))

    @cache
    def stem(word: str) -> str:
        return stem_words([word], language)[0] if has_stemmer(language) else word

    def find(place: tuple[int, Array]) -> list[Mention]:
        own = place[1] + corpus.starts[place[0]]
        documents = Annotated.of(corpus, own, tagger.features.columns if tagger else ())
        if tagger:
            spans = tagger.tag(passages := tagger.passages(documents.texts, documents.cells)).marks.spans or []
        elif corpus.choices.spans and corpus.truth.known[rows].all():
            passages, marks = documents.marked(Habits(), (), True)
            spans = apart(marks.spans or [])
            passages = passages.around(spans)
        else:
            spans = capitalised_names(passages := Passages.of(documents.texts, {}, Habits()), stop_words)
        return list(mentions_in(passages, spans, own.tolist(), stem, stop_words))

    return [own for piece in workers.map(find, list(corpus.locate(rows)), "Finding names") for own in piece]


def _row(pair: Pair, found: Findings, bootstrap: Bootstrap) -> Json:
    evidence = {" ".join(own.sentence.split()): (pattern, own) for pattern, own in reversed(found.evidence[pair])}
    sentences = list(dict.fromkeys(" ".join(own.sentence.split()) for _, own in found.evidence[pair]))
    spellings = [own.names if pattern[0] else own.names[::-1] for pattern, own in evidence.values()]
    first, second = (max(names, key=len) for names in zip(*spellings, strict=True))
    return {
        "first": first,
        "second": second,
        "confidence": round(found.confidences[pair], 6),
        "count": len(sentences),
        "round": found.rounds[pair],
        "patterns": list(dict.fromkeys(bootstrap.spelled(evidence[own][0]) for own in sentences))[:_SENTENCES],
        "sentence": sentences[0],
        "sentences": sentences[:_SENTENCES],
        "examples": [evidence[own][1].document for own in sentences[:_SENTENCES]],
    }
