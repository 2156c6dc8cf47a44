import pytest


def test_clusters_lead_from_no_labels_to_a_classifier(tmcli, table, documents):
    tmcli("ingest", table([(text,) for text, _ in documents()], ("text",)))
    third = tmcli("cluster", "-k", 3, "--json").json["details"][2]["name"]
    summary = tmcli("label", "--clusters", "default", "--rename", "1,2=merged", "--json").json
    assert summary["labels"] == {"merged": 60, third: 30}
    result = tmcli("evaluate", "--json")
    assert result.json["metrics"]["accuracy"] == 1 and "came from clusters" in result.err
    assert tmcli("label", "--clusters", "default", "--rename", "3=other", "--json").json["labels"]["other"] == 30


def test_labels_from_elsewhere_are_kept_unless_the_user_says_otherwise(project):
    project("cluster", "-k", 3)
    assert "--overwrite" in project("label", "--clusters", "default", status=2).err
    assert project("label", "--clusters", "default", "--name", "copy", "--json").json["corrected"] == 90
    assert project("label", "--clusters", "default", "--overwrite", "--rename", "1=", "--json").json["corrected"] == 60


def test_a_document_whose_text_has_changed_gets_no_label(tmcli, table, documents):
    rows = [(f"d{number}", text) for number, (text, _) in enumerate(documents())]
    tmcli("ingest", table(rows, ("id", "text")))
    tmcli("cluster", "-k", 3)
    tmcli("ingest", table([("d0", "something else"), *rows[:0:-1]], ("id", "text")))
    result = tmcli("label", "--clusters", "default", "--json")
    assert result.json["labelled"] == 89 and "1 document whose id or text has changed" in result.err


@pytest.mark.parametrize(("rename", "message"), [("sport", "2=billing"), ("4=x", "1 to 3"), ("1,1=x", "twice")])
def test_a_bad_rename_is_refused(project, rename, message):
    project("cluster", "-k", 3)
    assert message in project("label", "--clusters", "default", "--rename", rename, status=2).err
