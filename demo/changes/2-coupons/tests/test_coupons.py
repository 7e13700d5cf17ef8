from checkout.coupons import discount


def test_a_coupon_takes_its_percentage_off():
    assert discount(4000, percent=10, cap=2000) == 400
