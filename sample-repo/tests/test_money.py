from checkout.money import dollars


def test_cents_are_padded_and_thousands_separated():
    assert dollars(123405) == "$1,234.05"
