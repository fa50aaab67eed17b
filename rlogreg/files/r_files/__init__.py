"""R's `.rds` and `.RData` files, to and from R's objects as plain data."""

from rlogreg.files.r_files.choosing import is_r_file, read_one, unserialize
from rlogreg.files.r_files.writing import serialize, write_rds

__all__ = ["is_r_file", "read_one", "serialize", "unserialize", "write_rds"]
