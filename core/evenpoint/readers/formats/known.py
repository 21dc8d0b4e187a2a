"""The formats of particular corpora and tools, in the order in which they are tried."""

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
from evenpoint.readers.formats.format import Format, Records
from evenpoint.readers.io.storage import File, Folder

FOLDER_FORMATS: tuple[Format[Folder], ...] = (
    Format(reuters.recognises_sgml_folder, reuters.read_sgml_folder),
    Format(reuters.recognises_cats_folder, reuters.read_cats_folder),
    Format(ohsumed.recognises_folder, ohsumed.read_folder),
    Format(doccano.recognises_folder, doccano.read_folder),
    Format(folders.recognises, folders.read),
)
FILE_FORMATS: tuple[Format[File], ...] = (
    Format(npy.recognises, npy.read),
    Format(reuters.recognises_sgml, reuters.read_sgml),
    Format(reuters.recognises_cats, reuters.read_cats),
    Format(ohsumed.recognises, ohsumed.read),
    Format(arff.recognises, arff.read),
    Format(weka.recognises, weka.read),
    Format(label_studio.recognises_csv, label_studio.read_csv),
    Format(doccano.recognises_file, doccano.read_file),
    Format(fasttext.recognises, fasttext.read),
    Format(libsvm.recognises_probabilities, libsvm.read_probabilities),
    Format(libsvm.recognises_data, libsvm.read_data),
)
JSON_FORMATS: tuple[Format[Records], ...] = (
    Format(language_models.recognises_batch, language_models.read_batch),
    Format(language_models.recognises_llama_factory, language_models.read_llama_factory),
    Format(language_models.recognises_harness, language_models.read_harness),
    Format(label_studio.recognises_tasks, label_studio.read_tasks),
    Format(label_studio.recognises_rows, label_studio.read_rows),
    Format(doccano.recognises, doccano.read),
    Format(pipelines.recognises_spacy, pipelines.read_spacy),
    Format(pipelines.recognises_hugging_face, pipelines.read_hugging_face),
)
