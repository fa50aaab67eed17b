"""The package's build: setuptools, and the kernels compiled into the wheel."""
