"""R's `.rds` and `.RData` files, to and from R's objects as plain data."""

from rlogreg.files.r_files.choosing import is_r_file, read_one
from rlogreg.files.r_files.writing import write_rds

__all__ = ["is_r_file", "read_one", "write_rds"]
