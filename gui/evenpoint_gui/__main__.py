"""Runs the program as `python -m evenpoint_gui`."""

import sys

from evenpoint_gui.launch import main

sys.exit(main())
