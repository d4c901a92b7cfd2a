"""What may be shown, and how: prose, charts, pages, authored text and exports."""
