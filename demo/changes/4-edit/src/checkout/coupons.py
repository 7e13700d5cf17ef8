def discount(amount, percent, cap):
    """What a coupon takes off: a percentage, up to a cap."""
    off = (amount * percent + 50) // 100
    if off > cap:
        return cap
    return off
