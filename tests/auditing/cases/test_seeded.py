from rlogreg.auditing.cases import seeded


def test_a_seed_fixes_the_cases():
    short, long, other = (
        seeded.generate(count, seed) for count, seed in ((20, 5), (120, 5), (20, 6))
    )
    as_lists = [[case.probe.tolist() for case in cases[:20]] for cases in (short, long, other)]
    assert as_lists[0] == as_lists[1] != as_lists[2]
