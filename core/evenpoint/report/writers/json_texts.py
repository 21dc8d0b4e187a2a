"""The parts of the JSON report that come from reading the texts."""

from typing import Any

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.checkup import check_up, without_leaks
from evenpoint.analysis.comparison import Comparison
from evenpoint.analysis.error_words import cell_words
from evenpoint.analysis.result import Result
from evenpoint.analysis.weak_slices import weak_slices
from evenpoint.review.suspects import wrong_labels

MOST_CONFUSIONS = 10


def checkup_json(analysis: Analysis) -> dict[str, Any]:
    """For `corpus`. What was not looked for is null."""
    checkup, classes = check_up(analysis), analysis.dataset.corpus.classes
    leaks, copies = (checkup.near_leaks, checkup.near_duplicates) if checkup else (None, None)
    figures: dict[str, Any] = {
        "near_leaked": leaks and len(leaks.rows),
        "near_duplicates": copies and len(copies.rows),
        "typos": {classes[typo]: classes[meant] for typo, meant in analysis.dataset.typos},
    }
    if checkup and analysis.settings.asks_for_texts:
        queue = wrong_labels(analysis)
        figures["estimated_wrong"] = None if queue is None or queue.chances is None else queue.chances.sum()
        figures["wrong_label_piles"] = [
            {"where": pile.where, "documents": len(pile.places), "doubted": len(pile.failed), "expected": pile.expected}
            for pile in checkup.piles
        ]
        figures["overlaps"] = [
            {
                "classes": [classes[code] for code in each.codes],
                "documents": len(each.mixed),
                "share": each.share,
                "words": each.telling,
                "shared_words": each.shared,
            }
            for each in checkup.overlaps
        ]
        figures["class_words"] = {classes[code]: words for code, words in checkup.class_words.items()}
    return figures


def explanations_json(analysis: Analysis, result: Result) -> dict[str, Any]:
    """What the texts add to a model's figures."""
    figures: dict[str, Any] = {"built_in": result.model.built_in, "without_leaks": None}
    if rest := without_leaks(analysis, result):
        metric = Comparison([result], analysis.metric).metric
        figures["without_leaks"] = {
            "documents": len(rest.evaluation),
            "metric": metric.name,
            "value": rest.value(metric),
        }
    if not analysis.settings.explain:
        return figures
    confusions = []
    if (confusion := result.confusion) and result.evaluation.corpus.texts is not None:
        cells, names = confusion.worst_first()[:MOST_CONFUSIONS], (*result.classes, "")
        for gold, predicted in zip(confusion.gold[cells].tolist(), confusion.predicted[cells].tolist(), strict=True):
            words = cell_words(result).of(gold, predicted)
            confusions.append({"gold": names[gold], "predicted": names[predicted], "words": words})
    slices = [
        {
            "where": each.where,
            "documents": len(each.places),
            "accuracy": 1 - len(each.failed) / len(each.places),
            "expected_accuracy": 1 - each.expected / len(each.places),
        }
        for each in weak_slices(result)
    ]
    return figures | {"confusion_words": confusions, "weak_slices": slices}
