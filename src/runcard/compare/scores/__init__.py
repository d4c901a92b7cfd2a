"""Put benchmark scores side by side."""
