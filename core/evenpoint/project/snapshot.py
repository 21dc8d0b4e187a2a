"""The open work at one moment, and all that follows from it. Frozen, so that any thread may compute from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.fitting import fit_settings, follow_classes
from evenpoint.base.cache import Cache
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names, ngettext
from evenpoint.data.corpus import Corpus
from evenpoint.data.edits import Edit, Step, Subject
from evenpoint.data.evaluation import Evaluation
from evenpoint.data.finding import Finding
from evenpoint.data.inputs import Reading
from evenpoint.data.settings import Settings
from evenpoint.joining.loading import ReadFiles, load
from evenpoint.project.setup import Setup
from evenpoint.project.training import Trained, add_built_in, bulk_edits
from evenpoint.review import suspects
from evenpoint.review.anchors import Anchors
from evenpoint.review.annotations import Annotations
from evenpoint.review.corrections import Corrections
from evenpoint.review.queue import Queue
from evenpoint.review.queues import QUEUES


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The sources as they were read, the log of edits, and the settings."""

    setup: Setup = field(default_factory=Setup)
    log: tuple[Step, ...] = ()  # with the undone steps
    loaded: Evaluation | None = None
    annotations: Annotations | None = None
    changed_sources: tuple[Path, ...] = ()  # since the work last saw them
    anchors: Mapping[Subject, Anchors] = field(default_factory=dict)
    trained: Trained | None = None  # the built-in model, once `train` has been called
    cache: Cache = field(default_factory=Cache)  # shared by the snapshots of one reading

    @classmethod
    def read(cls, setup: Setup, log: tuple[Step, ...] = (), files: ReadFiles | None = None) -> "Snapshot":
        """Read the sources and find the edited documents in them, or raise a `Refusal`."""
        loaded, annotations = load(setup.inputs, files) if setup.inputs.files else None, None
        if setup.annotations:
            from evenpoint.review.annotation_files import read_annotations  # most runs can do without

            annotations = read_annotations(setup.annotations, setup.annotation_options)
        corpora: dict[Subject, Evaluation | Annotations | None] = {"corpus": loaded, "annotations": annotations}
        anchors = {subject: Anchors(each.corpus) for subject, each in corpora.items() if each is not None}
        hashed = setup.with_hashes() if setup.hashes else setup
        snapshot = cls(hashed, log, loaded, annotations, tuple(hashed.changed_since(setup)), anchors)
        if loaded is not None and snapshot.edited.edits:  # an option may give a class a name that it no longer has
            snapshot = snapshot.with_setup(settings=follow_classes(setup.settings, snapshot.edited.replay.aliases))
        _placed = snapshot.findings  # here, rather than on the window's thread
        return snapshot

    def with_setup(self, **changes: Any) -> "Snapshot":
        """For changes that need no reading."""
        return replace(self, setup=replace(self.setup, **changes))

    @property
    def reading(self) -> Reading:
        """Of the file that the corpus came from."""
        source = self.loaded.corpus.source if self.loaded is not None else None
        readings = (file.reading for file in self.setup.inputs.files if source and file.path == source.path)
        return next(readings, Reading())

    @property
    def steps(self) -> list[Step]:
        return [step for step in self.log if not step.undone]

    def corrections(self, subject: Subject = "corpus") -> Corrections | None:
        """None where there is no such corpus."""
        return self._corrections.get(subject)

    @cached_property
    def _corrections(self) -> dict[Subject, Corrections]:
        def edits_of(subject: Subject) -> tuple[Edit, ...]:
            return tuple(edit for step in self.steps if step.subject == subject for edit in step.edits)

        return {subject: self.cache(Corrections, each, edits_of(subject)) for subject, each in self.anchors.items()}

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """What has happened to the sources behind the work's back."""
        found = []
        if self.changed_sources:
            text = _("Changed since this work was last open: {files}. The figures are from the files as they are now.")
            names = join_names([path.name for path in self.changed_sources])
            found.append(Finding("changed-source", text.format(files=names)))
        if count := sum(len(each.replay.unmatched) for each in self._corrections.values() if each.edits):
            text = ngettext(
                "{count:,} decision was made on a document that has since changed or gone. "
                "It is not applied, but is kept and listed under Results on the Review tab.",
                "{count:,} decisions were made on documents that have since changed or gone. "
                "They are not applied, but are kept and listed under Results on the Review tab.",
                count,
            )
            found.append(Finding("decisions-not-applied", text.format(count=count), "serious"))
        return tuple(found)

    @property
    def corrected(self) -> bool:
        """Whether the figures use the corrected labels. Without a model there is none that they could flatter."""
        return self.setup.corrected or not (self.loaded and self.loaded.models)

    @cached_property
    def analysis(self) -> Analysis:
        """What every tab and export shows. Refuses settings that do not fit."""
        return self.analyse(self.corrected)

    def analyse(self, corrected: bool) -> Analysis:
        return Analysis(
            self._evaluation(self.edited.effective_edits(corrected), corrected), self.setup.settings, self.cache
        )

    @property
    def wants_training(self) -> bool:
        """Whether the built-in model is asked for, or the corpus is alone; and the model is not up to date."""
        if self.loaded is None or (self.loaded.models and not self.setup.settings.asks_for_texts):
            return False
        if self.trained is None or (
            self.setup.settings.asks_for_texts and not (self.trained.asked or self.trained.baseline)
        ):
            return True
        return self.trained.is_behind(self.edited.effective_edits(True))

    def train(self, asked: bool = False, as_baseline: bool = True) -> Trained:
        """Long work. Unless it is asked for, a large corpus is left alone."""
        edits = self.edited.effective_edits(True)
        return Trained.on(self.edited.corpus, edits, asked or self.setup.settings.asks_for_texts, as_baseline)

    @property
    def edited(self) -> Corrections:
        """The open corpus with its edits."""
        return self._corrections["corpus"]

    def drop_unfit_settings(self, strictly: bool = False) -> tuple["Snapshot", list[str]]:
        """Analysed with all the settings that still fit, and for each of the others, why it does not."""
        try:
            _analysis = None if self.loaded is None else self.analysis
        except Refusal:
            if strictly:
                raise
            evaluation = self._evaluation(self.edited.effective_edits(self.corrected), self.corrected)
            settings, causes = fit_settings(evaluation, self.setup.settings, self.cache)
            return self.with_setup(settings=settings).drop_unfit_settings(strictly=True)[0], causes
        return self, []

    @property
    def queue_titles(self) -> dict[str, str]:
        """By key, of the queues that there are documents for."""
        kinds = {key: kind for key, kind in QUEUES.items() if kind.subject in self.anchors}
        return {key: _(kind.title) for key, kind in kinds.items() if kind.applies(self.anchors[kind.subject].corpus)}

    def queue(self, key: str) -> Queue:
        """Deciding a document does not change it, so that the documents stay in their order while they are checked."""
        if QUEUES[key].subject == "annotations":
            return self.cache(QUEUES[key].make, self.annotations)
        evaluation = self._evaluation(bulk_edits(self.edited.edits), True, for_review=True)
        if (settings := self.setup.settings).level:  # a decision gives a class at the finest level
            settings = replace(settings, level=None, exclude=())
        return self.cache(_make_queue, key, self.edited.original, evaluation, settings, self.cache)

    def open_suspects(self) -> Queue:
        """The likely wrong labels that nobody has decided yet."""
        decided = np.isin(np.arange(len(self.edited.original)), list(self.edited.decided))
        return self.queue(suspects.KEY).within(~decided)

    def _evaluation(self, edits: tuple[Edit, ...], corrected: bool, for_review: bool = False) -> Evaluation:
        evaluation, trained = self.loaded, self.trained
        assert evaluation is not None
        if edits or self.findings:
            evaluation = self.cache(_edit, evaluation, self.anchors["corpus"], edits, corrected, self.findings)
        if not (trained and trained.baseline and trained.fits(edits)):
            return evaluation
        shown = trained.cross_validated if for_review else trained.baseline
        is_shown = self.setup.settings.built_in or not evaluation.models
        return self.cache(add_built_in, evaluation, trained, shown if is_shown else None)


def _edit(
    loaded: Evaluation, anchors: Anchors, edits: tuple[Edit, ...], corrected: bool, findings: tuple[Finding, ...]
) -> Evaluation:
    edited = Corrections(anchors, edits).apply_to(loaded, corrected)
    return replace(edited, corpus=replace(edited.corpus, findings=findings + edited.corpus.findings))


def _make_queue(key: str, source: Corpus, evaluation: Evaluation, settings: Settings, cache: Cache) -> Queue:
    analysis = Analysis(evaluation, fit_settings(evaluation, settings, cache)[0], cache)
    return QUEUES[key].make(analysis, source).within(analysis.documents)
