"""The formats of particular corpora and tools, in the order in which they are tried."""

from collections.abc import Callable
from typing import TypeVar

from evenpoint.data.inputs import Reading
from evenpoint.readers.formats import (
    arff,
    doccano,
    fasttext,
    folders,
    label_studio,
    language_models,
    libsvm,
    npy,
    ohsumed,
    pipelines,
    reuters,
    weka,
)
from evenpoint.readers.formats.records import Records
from evenpoint.readers.io.storage import File, Folder
from evenpoint.readers.table import Table

Content = TypeVar("Content")
Formats = tuple[tuple[Callable[[Content], bool], Callable[[Content, Reading], Table]], ...]  # recognise, and read

FOLDER_FORMATS: Formats[Folder] = (
    (reuters.recognises_sgml_folder, reuters.read_sgml_folder),
    (reuters.recognises_cats_folder, reuters.read_cats_folder),
    (ohsumed.recognises_folder, ohsumed.read_folder),
    (doccano.recognises_folder, doccano.read_folder),
    (folders.recognises, folders.read),
)
FILE_FORMATS: Formats[File] = (
    (npy.recognises, npy.read),
    (reuters.recognises_sgml, reuters.read_sgml),
    (reuters.recognises_cats, reuters.read_cats),
    (ohsumed.recognises, ohsumed.read),
    (arff.recognises, arff.read),
    (weka.recognises, weka.read),
    (label_studio.recognises_csv, label_studio.read_csv),
    (doccano.recognises_file, doccano.read_file),
    (fasttext.recognises, fasttext.read),
    (libsvm.recognises_probabilities, libsvm.read_probabilities),
    (libsvm.recognises_data, libsvm.read_data),
)
JSON_FORMATS: Formats[Records] = (
    (language_models.recognises_batch, language_models.read_batch),
    (language_models.recognises_llama_factory, language_models.read_llama_factory),
    (language_models.recognises_harness, language_models.read_harness),
    (label_studio.recognises_tasks, label_studio.read_tasks),
    (label_studio.recognises_rows, label_studio.read_rows),
    (doccano.recognises, doccano.read),
    (pipelines.recognises_spacy, pipelines.read_spacy),
    (pipelines.recognises_hugging_face, pipelines.read_hugging_face),
)
