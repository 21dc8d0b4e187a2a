import sys

from evenpoint_gui.launch import main

sys.exit(main())
