"""R's formulas: from their text and a table to the model matrix. Nothing in them is run."""
