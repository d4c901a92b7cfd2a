"""Scores that were printed, in a console log or a notebook's outputs.

`output` gives a file's text and where its trainings lie. `lines` and `tables` find the statements of a score
in it, `surroundings` adds what the lines above say, and `sifting` passes over tallies, parts and repeats.
`grids` and `series` find comparisons of models by their shape, with the words of `labels`, and `comparisons`
adds what they hold besides.
`scoring` makes a `Score` of each that is left, and `reading` does so for all files.
"""
