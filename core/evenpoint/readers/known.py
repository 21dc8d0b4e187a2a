"""The formats of particular corpora and tools, in the order in which they are tried."""

from evenpoint.readers import folders
from evenpoint.readers.class_list import with_class_list as with_class_list
from evenpoint.readers.format import Format, Records
from evenpoint.readers.opening import File, Folder

FOLDER_FORMATS: tuple[Format[Folder], ...] = (Format(folders.recognises, folders.read),)
FILE_FORMATS: tuple[Format[File], ...] = ()
JSON_FORMATS: tuple[Format[Records], ...] = ()
