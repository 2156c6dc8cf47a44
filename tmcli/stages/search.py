"""Makes a run: the hits of a batch of queries, or of another engine, scored against judgements."""

from tmcli.project.manifest import Json
from tmcli.stages import sources
from tmcli.stages.job import Job
from tmcli.stages.options import SearchOptions
from tmcli.stages.searching.opening import searcher_on
from tmcli.stages.searching.scoring import score
from tmcli.stages.stored.run import HITS, write_scores


def build(job: Job, options: SearchOptions) -> Json:
    assert job.pipeline
    root = job.pipeline.project.root
    searcher = searcher_on(job.inputs, options, options.where, job.workers) if options.queries else None
    with job.out.create(HITS) as file:
        scored = score(options, job.files, searcher, file.write, lambda path: sources.located(path, root))
        if options.score:
            file.write(job.files[options.score].encode())
    write_scores(job.out, scored.scores)
    return scored.summary
