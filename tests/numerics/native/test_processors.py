"""The bit tests again, on code compiled for other processors than this one."""

import os
import platform

from helpers import TOP, python

# Other architectures have their own vector units, which every other test uses.
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma,+bmi,+bmi2,+lzcnt"}
BIT_TESTS = (
    "generated_cases or test_public_data or threads_share or exp_in_lanes or log_in_lanes "
    "or bounds_hold or close_calls or thread_count or layout_and_type or predicts_as_it_did "
    "or a_fit_is_whole"
)


def test_the_bit_tests_pass_with_avx2(r_side):
    settings = {**os.environ, **(AVX2 if platform.machine() == "x86_64" else {})}
    settings["NUMBA_NUM_THREADS"] = "3"  # so that passes are shared, however few the cores
    lanes = "from rlogreg.numerics.native.instructions import simd; print(simd.LANES, simd.FUSES)"
    assert python("-c", lanes, env=settings).stdout == "4 True\n"

    chosen = f"({BIT_TESTS}) and not test_converged and not plain_port"
    done = python(
        "-m", "pytest", "-v", "-p", "no:cacheprovider", "-k", chosen, cwd=TOP, env=settings
    )
    assert done.returncode == 0, done.stdout[-5000:]
    passed = [line for line in done.stdout.splitlines() if "PASSED" in line]
    assert [name for name in BIT_TESTS.split(" or ") if name not in "".join(passed)] == []


def test_a_plain_processor_gives_rs_bits():
    """No AVX and no FMA."""
    code = """
from rlogreg.auditing import vectors
from rlogreg.numerics.native.instructions import simd
print(simd.LANES, {judgement.verdict for judgement in vectors.check()[1]})
"""
    done = python("-c", code, env={**os.environ, "NUMBA_CPU_NAME": "generic"})
    assert done.stdout == "4 {'identical'}\n", done.stderr
