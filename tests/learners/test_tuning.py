import itertools
import json
import shlex
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture
def project(tmcli, sample):
    tmcli("ingest", sample)
    tmcli("split", "--folds", 2)


def trials():
    return json.loads(Path("tmproject/model/default/1/trials.json").read_text())


@pytest.mark.usefixtures("project")
class TestTuning:
    def test_a_users_grid_is_tried_whole_and_the_best_is_kept(self, tmcli):
        flags = "--learner nb --set alpha=1000,0.1 --set variant=multinomial,complement --set idf=0.5"
        summary = tmcli("train", *flags.split(), "--json").json
        assert len({trial["flags"] for trial in trials()}) == summary["trials"] == 4
        assert all("idf=0.5" in trial["flags"] for trial in trials())
        assert summary["flags"] == max(trials(), key=lambda trial: trial["merit"])["flags"]
        assert summary["settings"]["alpha"] == 0.1

    def test_a_trial_that_cannot_be_fitted_is_named_and_the_rest_go_on(self, tmcli):
        flags = "train", "--learner", "sgd", "--set", "epochs=2", "--set"
        warning = tmcli(*flags, "learning_rate=1e6,1").err
        assert "1 trial could not be fitted" in warning and "--set learning_rate=1000000" in warning
        assert [trial["flags"] for trial in trials()] == ["--learner sgd --set epochs=2 --set learning_rate=1"]
        assert "without bound" in tmcli(*flags, "learning_rate=1e6,9e5", status=2).err

    def test_the_printed_flags_repeat_the_model(self, tmcli):
        summary = tmcli("train", "--learner", "rocchio", "--tune", "--json").json
        tmcli("train", *shlex.split(summary["flags"]), "--name", "again")
        tuned, again = (Path("tmproject/model", name, "1/model.pkl").read_bytes() for name in ("default", "again"))
        assert tuned == again

    def test_excerpts_weigh_less_than_the_whole_text_unless_told(self, tmcli):
        tmcli("featurize", "--type", "words:1", "--type", "lead:3")
        for flags, weight in ([], 0.3), (["--set", "weight.lead:3=1"], 1):
            assert tmcli("train", "--learner", "svm", *flags, "--json").json["settings"] == {"weight.lead:3": weight}

    def test_halving_gives_fewer_plans_more_documents(self, tmcli, monkeypatch):
        monkeypatch.setattr("tmcli.learners.tuning._FEWEST_DOCUMENTS", 10)
        tmcli("train", "--learner", "svm", "--tune", "--set", "c=2")
        assert [sum(trial["share"] == share for trial in trials()) for share in (0.2, 0.5, 1)] == [48, 16, 7]
        assert all("c=2" in trial["flags"] for trial in trials())

    def test_a_budget_stops_the_search_and_says_so(self, tmcli, monkeypatch):
        clock = itertools.count()
        monkeypatch.setattr("tmcli.learners.tuning.time", SimpleNamespace(monotonic=lambda: next(clock)))
        assert "--budget left no time" in tmcli("train", "--learner", "svm", "--budget", 12).err
        assert 1 < len(trials()) < 6
        assert "--learner svm" in [trial["flags"] for trial in trials()]


@pytest.mark.parametrize(
    "flags", ["--budget 0", "--search random", "--learner one-class --tune", "--rules rules.txt --learner nb"]
)
def test_what_cannot_work_is_refused_before_anything_is_built(tmcli, sample, flags):
    tmcli("run", sample, *flags.split(), status=2)
    assert not Path("tmproject/corpus").exists()
