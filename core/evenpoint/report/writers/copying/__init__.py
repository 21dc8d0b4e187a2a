"""An edited corpus written back in the format and shape of its source, a module for each kind of source."""
