"""R's roundings, and the stable loss, on one block of rows."""
