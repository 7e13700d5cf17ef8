from checkout.refunds import refund


def test_refunds_end_after_thirty_days():
    assert refund(1200, days_since=30) == 1200
    assert refund(1200, days_since=31) == 0
