"""Shows what each step of the analyzer does to one text."""

from pathlib import Path

from tmcli import feedback
from tmcli.errors import InputError
from tmcli.project.manifest import Json
from tmcli.project.refs import DEFAULT, Ref
from tmcli.project.store import Project
from tmcli.stages import sources
from tmcli.stages.options import PreprocessOptions
from tmcli.stages.preprocess import analyzer_for
from tmcli.text.analyzer import Analyzer


def preview_steps(project: Project, corpus: str | None, options: PreprocessOptions, text: str) -> Json:
    """The language is the corpus's, where there is one."""
    files = {}

    def read(path: str) -> str:
        try:
            files[path] = sources.text_of(path, Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        return path

    sources.map_stop_list(options, read)
    found = project.open(Ref.parse("corpus", corpus)) if corpus else project.find(Ref("corpus", DEFAULT))
    analyzer = analyzer_for(options, found.read_json("corpus.json")["sample"] if found else text, files)
    if analyzer.language is None and not (options.stem or options.lemmas):
        feedback.note("no language is clear from the text, so search terms are not stemmed; --language names one")
    tokens, lexicon = analyzer.tokenize([text])
    forms = tokens.sequences.ids.tolist()
    words, is_stopped = lexicon.word_of_form[forms].tolist(), analyzer.is_stop_word(lexicon)

    def terms(by: Analyzer) -> list[str]:
        made = by.terms(lexicon)
        return [made.names[term] for term in made.of_word[words].tolist() if term >= 0]

    return {
        "language": analyzer.language,
        "stripped": analyzer.stripped([text])[0] if analyzer.strip else None,
        "tokens": [lexicon.forms[form] for form in forms],
        "folded": [lexicon.words[word] for word in words],
        "stopped": [lexicon.words[word] for word in words if is_stopped[word]],
        "terms": terms(analyzer),
        "search_terms": terms(analyzer.for_topics()),
    }
