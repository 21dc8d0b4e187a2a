"""Getting at the bytes and the text of files, folders and archives."""
