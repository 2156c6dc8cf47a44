"""What `tmcli export` writes for each kind of artifact; tmcli.stages.export lists them."""
