"""Where the executable starts."""

import os
import sys

from evenpoint_gui.launch import main

if sys.platform == "linux":
    # The loader has read this by now. A browser opened from the manual must not inherit the bundled libraries.
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")

sys.exit(main())
