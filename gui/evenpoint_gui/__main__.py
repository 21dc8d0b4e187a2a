import sys

from evenpoint_gui.cli import main

sys.exit(main())
