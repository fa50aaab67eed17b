"""Text is sorted as R sorts it in an English locale, or refused."""

import string
import unicodedata

import pytest
from formula_cases import Judge
from hypothesis import given, settings
from hypothesis import strategies as st

from rlogreg import InputError
from rlogreg.rlang.formulas.collation import sort_text


@pytest.fixture(scope="module")
def r_sort(r):
    Judge(r)
    return lambda texts: r.call("r_sort", texts).tolist()


def is_known(character):
    try:
        sort_text(["", character])
    except InputError:
        return False
    return unicodedata.is_normalized("NFC", character)


KNOWN = [character for character in map(chr, range(1, 0x2300)) if is_known(character)]


def test_every_known_character_has_rs_place(r_sort):
    assert set(string.ascii_letters + string.digits + string.punctuation + " éÑßø") < set(KNOWN)
    texts = [text for c in KNOWN for text in (c, f"{c}a", f"{c}z", f"a{c}", f"{c}é")]
    texts = list(dict.fromkeys(texts))
    assert sort_text(texts) == r_sort(texts)


@pytest.mark.parametrize("alphabet", ["aAbB 1-_.", "aeAEéÈäæÆ", "osSßśøöœ", KNOWN])
def test_words_are_in_rs_order(r_sort, alphabet):
    @settings(max_examples=60)
    @given(st.lists(st.text(alphabet, max_size=4), min_size=20, max_size=60, unique=True))
    def check(texts):
        assert sort_text(texts) == r_sort(texts)

    check()


def test_unknown_characters_do_no_harm_where_the_order_is_settled_before_them(r_sort):
    texts = ["b日本", "A\N{RIGHT SINGLE QUOTATION MARK}s", "c\u200b", "dB"]
    assert sort_text(texts) == r_sort(texts)


@pytest.mark.parametrize(
    "texts",
    [
        ["日本", "中国"],
        ["a", "a\u200b"],
        ["ab", "a\u200bc"],
        ["a\N{RIGHT SINGLE QUOTATION MARK}b", "a'c"],  # R's builds disagree
    ],
)
def test_an_order_that_is_not_sure_is_refused(texts):
    with pytest.raises(InputError, match=r"hangs on .* pandas\.Categorical"):
        sort_text(texts)


def test_two_spellings_of_one_accent_are_refused():
    with pytest.raises(InputError, match="how accents are stored"):
        sort_text(["é", "e\u0301"])
