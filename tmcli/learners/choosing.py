from tmcli.learners.fitting import Plan
from tmcli.learners.trials import Material, Trial, Trials


def search(trials: Trials, given: Plan, material: Material) -> list[Trial]:
    return trials.run([given])
