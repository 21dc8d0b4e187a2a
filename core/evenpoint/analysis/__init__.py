"""An evaluation under some settings: each figure is computed here once, when first asked for."""
