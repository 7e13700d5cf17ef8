from checkout.cart import Item, total


def test_an_empty_cart_costs_nothing():
    assert total([]) == 0


def test_a_small_order_pays_shipping():
    assert total([Item("mug", 1200, quantity=2)]) == 2899


def test_a_large_order_ships_free():
    assert total([Item("kettle", 5000)]) == 5000
