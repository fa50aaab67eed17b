"""The steps of setuptools that differ from its own."""

import os
import subprocess
import sys

from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py


class BuildWithKernels(build_py):
    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            command = [sys.executable, "-B", "-m", "rlogreg.numerics.native.loader.prebuilding"]
            subprocess.run(command, cwd=os.path.abspath(self.build_lib), check=True)


class WheelForThisPlatform(bdist_wheel):
    """The kernels use only the stable part of CPython, so the wheel suits every Python 3."""

    def finalize_options(self) -> None:
        self.distribution.has_ext_modules = lambda: True
        super().finalize_options()

    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]
