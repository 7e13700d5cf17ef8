from typing import NamedTuple

SHIPPING = 499
FREE_SHIPPING_FROM = 5000


class Item(NamedTuple):
    name: str
    price: int
    quantity: int = 1


def subtotal(items):
    return sum(item.price * item.quantity for item in items)


def shipping(amount):
    if amount == 0 or amount >= FREE_SHIPPING_FROM:
        return 0
    return SHIPPING


def total(items):
    amount = subtotal(items)
    return amount + shipping(amount)
