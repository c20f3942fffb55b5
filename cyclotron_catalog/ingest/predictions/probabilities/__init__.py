"""One model's probabilities, in whichever form its table has them.

`finding` tries each form in turn: `families` of columns, `lists` in a cell, and a `lone` column.
Each reads through a `model_sheet`, and gives `chances`. `deciding` makes predictions of those.
"""
