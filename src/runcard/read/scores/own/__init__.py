"""Files of scores that people write with code of their own.

`scores_of(entries_of(document, origin), origin, source)` takes objects and lists as JSON would give them,
whatever they were parsed from. A further shape is one function, and its place in one of these tuples:

    values.CELL_SPELLINGS        how a cell spells a number: `56.7%`, `56.7 ± 1.2`, `543/1319`
    row_shapes.ROW_SHAPES        which cells of a row or object are scores: a long table, a wide table
    nested_shapes.NESTED_SHAPES  what a key says of the scores under it: a checkpoint, a model, a subtask
    item_shapes.ITEM_SHAPES      how rows mark their items: a mark, several samples

`entries` walks a document with them. `proof` passes over the figures that are no benchmark's, `context` says
whose the others are, `scales` whether they are in percent, and `scoring` makes a `Score` of each.
"""
