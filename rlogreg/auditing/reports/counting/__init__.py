"""From trials to the plain data of a record: counts, worst errors and the conclusion."""
