"""Walk folders, archives and URLs, and classify each file once."""
