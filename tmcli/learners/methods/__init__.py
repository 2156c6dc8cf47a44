"""One file for each family of learners; `tmcli.learners.registry` lists them."""
