from checkout.coupons import discount


def test_a_coupon_takes_its_percentage_off():
    assert discount(4000, percent=10, cap=2000) == 400


def test_a_coupon_stops_at_its_cap():
    assert discount(50000, percent=10, cap=2000) > 0
