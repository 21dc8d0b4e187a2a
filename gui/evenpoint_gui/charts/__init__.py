"""One drawing of each chart, for the screen and for paper."""
