"""What `ReportCallback` notes of a training, beyond its log."""
