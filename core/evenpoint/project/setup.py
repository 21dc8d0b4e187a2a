"""What a piece of work consists of, besides its edits, and how its sources are found again."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import evenpoint_resources
from evenpoint.data.annotation_options import AnnotationOptions
from evenpoint.data.inputs import InputFile, Inputs
from evenpoint.data.settings import Settings
from evenpoint.readers.io.hashing import sha256

SAMPLE = "sample:"  # the built-in sample lies somewhere else at each start of the frozen program


@dataclass(frozen=True)
class Setup:
    """The sources, how they are read, and the settings."""

    inputs: Inputs = field(default_factory=Inputs)
    settings: Settings = field(default_factory=Settings)
    annotations: tuple[InputFile, ...] = ()
    hashes: Mapping[Path, str] = field(default_factory=dict)  # of the sources as they were last read
    corrected: bool = False  # whether the figures use the corrected labels
    annotation_options: AnnotationOptions = field(default_factory=AnnotationOptions)

    @property
    def sources(self) -> list[tuple[str, InputFile]]:
        """Each with its role."""
        roles = {
            "corpus": [self.inputs.corpus],
            "predictions": self.inputs.predictions,
            "annotations": self.annotations,
            "truth": [self.annotation_options.truth],
        }
        return [(role, file) for role, files in roles.items() for file in files if file]

    @property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys(file.path for _role, file in self.sources))

    def missing(self) -> list[Path]:
        return [path for path in self.paths if not os.path.exists(path)]  # noqa: PTH110  # never raises

    def with_hashes(self) -> "Setup":
        """With the hashes that the sources have now."""
        return replace(self, hashes={path: sha256(path) for path in self.paths})

    def changed_since(self, earlier: "Setup") -> list[Path]:
        return [path for path, digest in self.hashes.items() if earlier.hashes.get(path, digest) != digest]

    def continues_with(self, other: "Setup") -> bool:
        """Whether these are the same piece of work: its corpus, or where none is named, one of its files."""
        if self.inputs.corpus and other.inputs.corpus:
            return normalised(self.inputs.corpus.path) == normalised(other.inputs.corpus.path)
        both = (self.inputs.files, other.inputs.files)
        ours, theirs = both if all(both) else (self.annotations, other.annotations)
        return not {normalised(file.path) for file in ours}.isdisjoint(normalised(file.path) for file in theirs)

    def without(self, *paths: Path) -> "Setup":
        """Without these predictions or annotations."""
        kept = [(role, file) for role, file in self.sources if role == "corpus" or file.path not in paths]
        return self.with_sources(kept)

    def relocated(self, old: Path, new: Path) -> "Setup":
        """One source was found again. Other missing ones that moved along with it are found too."""
        moves = {old: new}
        for path in self.missing():
            guesses = (new.parent / relative_path(path, old.parent), new.parent / path.name)
            if found := next((guess for guess in guesses if guess.exists()), None):
                moves.setdefault(path, normalised(found))
        moved = [(role, replace(file, path=moves.get(file.path, file.path))) for role, file in self.sources]
        hashes = {moves.get(path, path): digest for path, digest in self.hashes.items()}
        return replace(self.with_sources(moved), hashes=hashes)

    def with_sources(self, sources: Iterable[tuple[str, InputFile]]) -> "Setup":
        """These in place of its own, each with its role."""
        files: dict[str, list[InputFile]] = {"corpus": [], "predictions": [], "annotations": [], "truth": []}
        for role, file in sources:
            files[role].append(file)
        corpus, truth = (next(iter(files[role]), None) for role in ("corpus", "truth"))
        inputs = replace(self.inputs, corpus=corpus, predictions=tuple(files["predictions"]))
        options = replace(self.annotation_options, truth=truth)
        return replace(self, inputs=inputs, annotations=tuple(files["annotations"]), annotation_options=options)


def normalised(path: Path) -> Path:
    """Absolute and without "..", but with links left as they are: a model is named after its file."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def relative_path(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # on another drive
        return normalised(path).as_posix()


def stored_path(path: Path, folder: Path) -> str:
    sample = normalised(evenpoint_resources.path("sample"))
    if normalised(path).is_relative_to(sample):
        return SAMPLE + relative_path(path, sample)
    relative = relative_path(path, folder)
    return f"./{relative}" if relative.startswith(SAMPLE) else relative


def found_path(stored: str, folder: Path) -> Path:
    if stored.startswith(SAMPLE):
        return evenpoint_resources.path("sample", stored.removeprefix(SAMPLE))
    return normalised(folder / stored)
