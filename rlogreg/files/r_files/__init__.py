"""R's `.rds` and `.RData` files, to and from R's objects as plain data."""

from rlogreg.files.r_files.choosing import read_one, unserialize, unserialize_plain
from rlogreg.files.r_files.writing import serialize, write_rds
from rlogreg.files.suffixes import is_r_file

__all__ = ["is_r_file", "read_one", "serialize", "unserialize", "unserialize_plain", "write_rds"]
