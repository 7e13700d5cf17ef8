def refund(paid, days_since):
    if days_since > 30:
        return 0
    return paid
