"""Rankings and scores as tables of text cells, with their captions, for the page and for every export."""
