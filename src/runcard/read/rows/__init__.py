"""From logged rows to series, alike for every format."""
