"""What `--set` can change in a tagger. Imports no array library."""

from tmcli.parameters import Parameter

CRF = "crf"
TAGGING_TASKS = ("tagging", "span-tagging")
PARAMETERS = {
    "epochs": Parameter(int, None, "The passes over the sentences; by default more for few", least=1, most=1000),
    "learning_rate": Parameter(
        float, None, "AdaGrad's step; 0.1 for spans, else 0.2", least=1e-6, most=1, grid=(0.05, 0.1, 0.2)
    ),
    "dropout": Parameter(float, 0.3, "The share of features hidden at each step", most=0.9, grid=(0.15, 0.3, 0.45)),
    "margin": Parameter(float, None, "The right tag's lead; 2 for spans, else 1", most=10, grid=(1.0, 2.0, 4.0)),
    "runs": Parameter(int, 2, "The fits, side by side, whose weights are averaged", least=1, most=8),
    "outside_penalty": Parameter(
        float, None, "Taken off the outside tag, for more recall; by default chosen", least=-20, most=20
    ),
}
