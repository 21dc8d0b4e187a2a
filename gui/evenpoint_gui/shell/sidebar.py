"""What is open: the corpus, which part of it is evaluated, and the models."""

from evenpoint.analysis.levels import depth
from evenpoint.base.i18n import _, ngettext
from evenpoint.data.sample import is_sample
from evenpoint.data.settings import ALL_SPLITS
from evenpoint.data.splits import split_title
from evenpoint.report.sections.summary import corpus_name, scale_in_words
from evenpoint_gui.session.state import State
from evenpoint_gui.shell.class_order import ClassOrderDialog
from evenpoint_gui.shell.model_list import ModelList
from evenpoint_gui.widgets.controls import Choice, ElidedLabel, button, label, menu_button, menu_of, title_above
from evenpoint_gui.widgets.layouts import STRETCH, Panel, column, row

MOST_ORDERED = 1000  # classes that anyone would arrange by hand


class Sidebar(Panel):
    """The column at the left of the tabs."""

    def __init__(self, state: State) -> None:
        super().__init__("sidebar")
        self.setFixedWidth(208)
        self._state = state
        self.name, self.facts = ElidedLabel("heading"), label(role="aside", wrap=True)
        self.split, self.level = Choice(width=8), Choice(width=8)
        self.split.chosen.connect(lambda split: state.change(split=split))
        self.level.chosen.connect(self._on_level)
        self._split, self._level = title_above(_("Evaluate"), self.split), title_above(_("Level"), self.level)

        self.models, self.order = ModelList(state), button(_("Order of the classes…"), self._ask_for_order, "link")
        self.edit = menu_button(_("Edit"), menu_of(self, self.models.actions()), "link")

        self.reading = button(_("How files are read…"), role="link")
        self.add = button(_("+ Add predictions"), role="link")
        self.built_in = button(_("+ Add the built-in model"), lambda: state.change(built_in=True), "link")
        self.export = button(_("Export…"), role="primary")
        about = label(_("CORPUS"), "caption"), self.name, self.facts, self._split, self._level
        corpus = column(*about, spacing=6, margins=(6, 0, 4, 12))
        models = row(label(_("MODELS"), "caption"), STRETCH, self.edit, margins=(6, 0, 0, 0))
        parts = corpus, models, self.models, self.add, self.built_in, STRETCH, self.order, self.reading, self.export
        layout = column(*parts, spacing=5, margins=(10, 14, 10, 10))
        layout.setStretchFactor(self.models, 100)  # it takes what its rows need before the gap gets any
        self.setLayout(layout)
        state.changed.connect(self.refresh)
        state.background.busy_changed.connect(self.refresh)

    def refresh(self) -> None:
        if (analysis := self._state.analysis) is None:
            return
        loaded, corpus, settings = analysis.loaded, analysis.dataset.corpus, self._state.settings
        sample = corpus.source is not None and is_sample(corpus.source.path)
        self.name.setText(corpus_name(corpus))
        size, classes = analysis.dataset.size, len(corpus.classes)
        documents = ngettext("{count:,} document", "{count:,} documents", size).format(count=size)
        facts = [f"{documents} · " + ngettext("{count:,} class", "{count:,} classes", classes).format(count=classes)]
        if loaded.models and len(splits := analysis.evaluation.split_names) == 1:
            facts.append(
                _("Evaluated: {split} · {count:,}").format(split=split_title(splits[0]), count=len(analysis.evaluation))
            )
        if (positive := analysis.evaluation.positive) is not None:
            facts.append(_("Positive class: {name}").format(name=analysis.evaluation.classes[positive][:60]))
        if settings.ordered:
            facts.append(scale_in_words(corpus.classes)[:80])
        if any(choice.thresholds for choice in analysis.choices.values()):
            facts.append(_("Your thresholds are in use"))
        if sample:
            facts.append(_("Model-written and model-labelled"))
        self.facts.setText("\n".join(facts))

        splits = loaded.split_names
        by_default = [(None, _("Held-out documents"))] if loaded.models and "train" in splits else []
        every = ALL_SPLITS if by_default else None
        named = [(name, split_title(name)) for name in splits]
        self.split.show_options([*by_default, (every, _("All splits")), *named], settings.split)
        self._split.setVisible(len(splits) > 1)
        levels = [(level, _("Level {level}").format(level=level)) for level in range(1, depth(loaded.classes))]
        self.level.show_options([(None, _("Leaves")), *levels], settings.level)
        self._level.setVisible(bool(levels))
        self.models.show_models(analysis)
        has_built_in = settings.built_in or self._state.awaits_model or any(model.built_in for model in loaded.models)
        self.built_in.setVisible(corpus.texts is not None and not has_built_in)
        self.edit.setVisible(bool(loaded.models))
        self.order.setVisible(1 < len(corpus.classes) <= MOST_ORDERED)

    def _ask_for_order(self) -> None:
        if self._state.analysis:
            ClassOrderDialog(self._state, self._state.analysis, self).open()

    def _on_level(self, level: int | None) -> None:
        if level != self._state.settings.level:  # thresholds set by hand stay, for the way back
            self._state.change(level=level, exclude=(), threshold_class=None)
