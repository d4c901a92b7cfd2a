"""Find the logs in a folder, an archive or a URL, and decide which make up which run."""
