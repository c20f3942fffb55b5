"""From any classifier's table of predictions to recordings.

`tables` loads a sheet, and `models` gives its columns their parts: `columns` and `ids` choose,
`answers` reads the labels, `probabilities` the numbers, and `deciding` makes labels of scores.
A step that cannot tell raises `UnclearTableError`, with the options for the likeliest reading.
"""
