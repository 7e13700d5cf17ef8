"""Invented values, put together at run time so that this repository holds none."""

SSN = "-".join(["536", "22", "8726"])
NINE = SSN.replace("-", "")
EIN = "-".join(["47", "2918365"])
DAY = "-".join(["1985", "03", "14"])
SPACED_CARD = " ".join(["4539", "1488", "0343", "6467"])
CARD = SPACED_CARD.replace(" ", "")


def filled(text):
    """`<S>` and the like become values."""
    for mark, value in zip(
        "SNEDCG", (SSN, NINE, EIN, DAY, CARD, SPACED_CARD), strict=True
    ):
        text = text.replace(f"<{mark}>", value)
    return text


def card(prefix, length):
    """A number that passes the Luhn check."""
    body = (prefix + "7305918264075381926")[: length - 1]
    doubled = sum(sum(divmod(2 * int(digit), 10)) for digit in body[::-2])
    return body + str(-(doubled + sum(map(int, body[-2::-2]))) % 10)
