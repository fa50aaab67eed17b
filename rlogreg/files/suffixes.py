"""Which names are those of R's binary files. Their reader takes long to import."""

import re
from pathlib import Path


def is_r_file(path: Path) -> bool:
    return bool(re.search(r"(?i)\.(rds|rda|rdata)(\.(gz|bz2|xz|zst))?$", path.name))
