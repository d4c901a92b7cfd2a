"""The names of runcard's own files."""

MANIFEST = ".runcard-manifest.json"
