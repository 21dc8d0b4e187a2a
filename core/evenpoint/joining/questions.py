"""The questions that a refusal can ask, and what each answer does to the inputs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from evenpoint.base.errors import Question
from evenpoint.base.i18n import N_, _
from evenpoint.data.inputs import Inputs, Reading
from evenpoint.joining.inspection import Inspection, column_title, with_layout, with_reading
from evenpoint.readers.io.encoding import title_of

JOIN_TITLES = {"id": N_("On id"), "text": N_("On text"), "row": N_("Row by row")}
MISSING_TITLES = {"wrong": N_("Count as errors"), "skip": N_("Leave out")}
MOST_REPLIES = 4  # more are left to the drop-downs


def _among(titles: Mapping[str, str]) -> Callable[[str], str]:
    return lambda choice: _(titles[choice])


@dataclass(frozen=True)
class Prompt:
    """How the window asks for one option."""

    hint: str
    title: Callable[[str], str] | None = str  # of a choice; None where no single choice settles it
    several: bool = False  # the option holds a tuple
    lays_out: bool = False  # the file gets other columns
    as_written: bool = False  # keeping the labels exactly as they are is an answer too


PROMPTS = {
    "gold": Prompt(N_("Choose “Gold label” above the column that holds them, or add the corpus."), column_title),
    "predicted": Prompt(
        N_("Choose “Prediction” or “Score” above the column that holds them."), column_title, several=True
    ),
    "id": Prompt(N_("Which column holds the ids?"), column_title),
    "text": Prompt(N_("Which column holds the texts?"), column_title),
    "ignored": Prompt(
        N_("Correct the file, or do without the column."),
        lambda name: _("Do not use “{column}”").format(column=column_title(name)),
        several=True,
    ),
    "score": Prompt(N_("Above each such column, choose “Score” or “Not used”."), None),
    "classes": Prompt(N_("Choose each column's class, or list the class names under the table."), None),
    "mapping": Prompt(N_("Choose each label's class on the right, or list the class names under the table."), None),
    "answer_field": Prompt(N_("Which field is the prediction?")),
    "exact_labels": Prompt(N_("Choose “Gold label” above another column, or open another file."), as_written=True),
    "label_separator": Prompt(
        N_("Can a document have several labels?"), lambda mark: _("Part at “{mark}”").format(mark=mark), as_written=True
    ),
    "separator": Prompt(N_("Enter what stands between the cells of a line."), lays_out=True),
    "encoding": Prompt("", title_of, lays_out=True),
    "sheet": Prompt(N_("Which sheet holds the documents? * stands for all."), lays_out=True),
    "only": Prompt(N_("Which files belong to the corpus? List them under “Files to read”."), lays_out=True),
    "positive": Prompt(N_("Which class does a high score stand for?")),
    "missing": Prompt(N_("What should become of them?"), _among(MISSING_TITLES)),
    "splits": Prompt(N_("Which split are the predictions for?"), several=True),
    "join": Prompt(N_("Check the columns' roles, or join in another way."), _among(JOIN_TITLES)),
    "by": Prompt(
        N_("If the rows are several runs, choose their column. If the column holds no ids, change its role."),
        column_title,
    ),
}


def hint_for(question: Question | None) -> str:
    """What to do about a refusal."""
    hint = PROMPTS[question.option].hint if question else ""
    return hint and _(hint)


def replies_to(inputs: Inputs, found: Inspection) -> dict[str, Inputs]:
    """The answers to a refusal that take one click: each one's title, and the inputs that it leads to."""
    if (question := found.question) is None:
        return {}
    prompt, replies = PROMPTS[question.option], {}
    if prompt.title and len(question.choices) <= MOST_REPLIES:
        replies = {prompt.title(choice): _apply(inputs, found, question, choice) for choice in question.choices}
    columns = max((len(view.cells) for view in found.files.values()), default=0)  # none until the files are inspected
    if question.option == "gold" and 1 < len(question.choices) < columns:
        replies[_("All of them hold labels")] = _apply(inputs, found, question, ",".join(question.choices))
    if prompt.as_written:
        replies[_("Keep the labels as they are")] = replace(inputs, exact_labels=True)
    return replies


def _apply(inputs: Inputs, found: Inspection, question: Question, choice: str) -> Inputs:
    prompt = PROMPTS[question.option]
    change: dict[str, Any] = {question.option: (choice,) if prompt.several else choice}
    if not hasattr(Reading, question.option):
        return replace(inputs, **change)
    file = found.file_asked_about(inputs) or inputs.files[0]
    if prompt.several:
        change[question.option] += getattr(file.reading, question.option)
    reading = with_layout(file.reading, **change) if prompt.lays_out else replace(file.reading, **change)
    return with_reading(inputs, file.path, reading, found)
