"""Made-up texts whose words give their class away."""

import numpy as np


def topical_texts(documents, classes=3, words=10, chinese=False, seed=0):
    """Texts, and their classes. Each class has 12 words of its own, which make up half of its texts."""
    random = np.random.default_rng(seed)
    letters, length = ([chr(0x4E00 + 7 * at) for at in range(400)], 2) if chinese else (list("bdfgklmnprstaeiou"), 6)
    vocabulary = np.array(["".join(random.choice(letters, length)) for _word in range(12 * classes + 150)])
    truth = random.integers(classes, size=documents)
    own = 12 * truth[:, None] + random.integers(12, size=(documents, words))
    common = random.integers(12 * classes, len(vocabulary), size=(documents, words))
    chosen = vocabulary[np.where(random.random((documents, words)) < 0.5, own, common)]
    return [("" if chinese else " ").join(text) for text in chosen], truth
