import numpy as np
import pytest

SUBJECTS = {
    "fruit": "apple pear plum cherry peach grape melon",
    "metal": "iron copper zinc nickel tin lead steel",
    "river": "nile rhine volga ganges thames danube seine",
    "sport": "rugby tennis hockey rowing fencing boxing golf",
    "music": "violin cello oboe flute piano harp drum",
}


@pytest.fixture
def documents():
    """Draws (text, label) pairs; a fifth of each text's telling words come from another subject."""

    def draw(count, classes=5, seed=0):
        generator, names = np.random.default_rng(seed), list(SUBJECTS)[:classes]
        rows = []
        for label in generator.choice(names, count).tolist():
            sources = [label if generator.random() < 0.6 else generator.choice(names) for _ in range(3)]
            words = [generator.choice(SUBJECTS[source].split()) for source in sources]
            words += [f"w{number}" for number in generator.zipf(1.3, 8) % 500]
            rows.append((" ".join(generator.permutation(words)), label))
        return rows

    return draw
