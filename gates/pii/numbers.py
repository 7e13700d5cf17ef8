# MOCK DATA: published test numbers.
"""Which numbers could have been issued, and which are known not to be anyone's."""

import functools

_UNUSED_EIN_PREFIXES = (0, 7, 8, 9, 17, 18, 19, 28, 29, 49, 69, 70, 78, 79, 89, 96, 97)
_LONG = (16, 17, 18, 19)
# (lowest prefix, highest prefix, lengths)
_ISSUERS = (
    ("4", "4", (13, 16, 19)),  # Visa
    ("51", "55", (16,)),  # Mastercard
    ("2221", "2720", (16,)),
    ("34", "34", (15,)),  # American Express
    ("37", "37", (15,)),
    ("6011", "6011", _LONG),  # Discover
    ("644", "659", _LONG),
    ("62", "62", _LONG),  # UnionPay
    ("3528", "3589", _LONG),  # JCB
    ("300", "305", (14, 15, *_LONG)),  # Diners Club
    ("36", "36", (14, 15, *_LONG)),
    ("38", "39", (14, 15, *_LONG)),
)
# From payment processors' documentation. Those that repeat or count need no list.
_TEST_CARDS = """
    378282246310005 371449635398431 378734493671000 374245455400126 374251018720955
    375987000000005 372700699251018 30569309025904 38520000023237 36227206271667
    36259600000004 36006666333344 3056930009020004 36700102000000 6011000990139424
    6011981111111113 6445644564456445 6011601160116611 3566002020360505
    3530111333300000 3569990010095841 2223003122003222 2223000048400011
    2223000048410010 2222420000001113 5200828282828210 5425233430109903
    5555341244441115 5577000055770004 5123456789012346 5499740000000057
    5431111111111111 4012888888881881 4000056655665556 4012000033330026
    4012000077777777 4009348888881881 4217651111111119 4500600000000061
    4005519200000004 4917610000000000 4988438843884305 4263982640269299
    4917484589897107 4444333322221111 4000100011112224 4012001037141112
    4012001038443335 4539105011539664 4007000000027 4012888818888 5555444433331111
    4000111111111115 4005550000000019 4012000098765439 6205500000000000004
    6243030000000001 4030000010001234 4433221111223344"""
_TEXTBOOK = "123456789 078051120 219099999 111223333 121234567 123121234 012345678"
_LUHN_DOUBLED = str.maketrans("0123456789", "0246813579")


def is_ssn(digits: str) -> bool:
    """An SSN, or an ITIN, which stands in for one."""
    area, group, serial = digits[:3], int(digits[3:5]), digits[5:]
    if area in ("000", "666") or group == 0 or serial == "0000":
        return False
    if area < "900":
        return True
    return 50 <= group <= 65 or (group >= 70 and group not in (89, 93))


def is_ein(digits: str) -> bool:
    return int(digits[:2]) not in _UNUSED_EIN_PREFIXES


def _has_issuer(digits: str) -> bool:
    return any(
        low <= digits[: len(low)] <= high and len(digits) in lengths
        for low, high, lengths in _ISSUERS
    )


def _passes_luhn(digits: str) -> bool:
    doubled = digits[-2::-2].translate(_LUHN_DOUBLED)
    return sum(map(int, digits[::-2] + doubled)) % 10 == 0


@functools.lru_cache(maxsize=1024)  # Each is asked about again for its neighbours.
def is_card(digits: str) -> bool:
    return _has_issuer(digits) and _passes_luhn(digits)


def is_textbook(digits: str) -> bool:
    """The usual examples of an SSN or EIN."""
    return len(digits) == 9 and (digits in _TEXTBOOK or digits.startswith("98765432"))


def is_filler(digits: str) -> bool:
    """Digits that someone typed to fill a field."""
    if len(digits) == 9:
        return len(set(digits[2:])) == 1
    return (
        any(digit * 6 in digits for digit in "0123456789")
        or digits.startswith(digits[:4] * 3)
        or len(set(digits[:-1])) <= 3
        or "2345678" in digits
        or digits in _TEST_CARDS
    )
