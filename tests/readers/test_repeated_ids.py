def test_predict_answers_each_row_of_a_repeated_id(tmcli, table):
    tmcli("ingest", table([("late parcel", "bad"), ("lovely help", "good"), ("so late", "bad"), ("lovely", "good")]))
    tmcli("train")
    asked = table([("1", "late parcel"), ("1", "lovely help")], ("id", "text"), "asked.csv")
    rows = tmcli("predict", asked, "--id", "id", "--json").rows
    assert [(row["id"], row["label"]) for row in rows] == [("1", "bad"), ("1", "good")]
