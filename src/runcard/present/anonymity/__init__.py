"""For double-blind review: take out what identifies an author, then prove that it is gone."""
