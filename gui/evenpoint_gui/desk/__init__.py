"""The annotator's desk: checking labels one document at a time, saved work, and handing it over."""
