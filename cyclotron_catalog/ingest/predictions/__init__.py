"""From any classifier's table of predictions to recordings.

`importing` is the way in. It has `tables` load each sheet, with the `options` that `sharing` gives
it. Then `models` takes these steps:

1. `gold_file` joins any gold labels that stand elsewhere.
2. `columns` and `ids` give columns their parts, by their `headings` and their `contents`.
3. `answers` reads the labels into a `labelling`, and `strays` checks the predicted ones.
4. `probabilities` finds the model's `numbers`.
5. `table_stories` holds the result.

A step that cannot tell raises `UnclearTableError`, with the options for the likeliest reading.
"""
