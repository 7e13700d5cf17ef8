"""What the names of assertions and matchers mean, in any framework.

A name is looked up without its filler words: `assertEquals`, `toEqual` and `isEqualTo`
are `equals`, `equal` and `equal`.
"""

from gates.change.kind_names import words
from gates.change.weakened_tests.words import FALSE, NULL, TRUE, Words

EQUAL = "equal"
ALIKE = "alike"  # equal but for type, order or letter case
NEAR = "near"
PART = "part"  # contains, matches, starts with
TRUTHY = "truthy"
TYPE = "type"
EITHER = "either"
RAISES = "raises"
SNAPSHOT = "snapshot"
CALLED = "called"
FAIL = "fail"
MATCHER = "matcher"  # one that is not listed here
OTHER = "other"  # a helper
BOUNDS = ("<", "<=", ">", ">=")

# How much a relation pins down. The others cannot be ranked.
STRENGTH = {
    EQUAL: 7,
    ALIKE: 6,
    NEAR: 5,
    PART: 4,
    **dict.fromkeys(BOUNDS, 4),
    EITHER: 3,
    TRUTHY: 3,
    TYPE: 3,
    CALLED: 2,
}
# That of "is not this one value".
WEAKEST = 1

# The first part of a name that starts an assertion.
STARTS = words("assert refute expect xct verify check require should must wont")
FILLER = STARTS | words("""
    a an and be been boost consistently debug deep deeply does eventually has have is of
    resolves soft softly t that to which will""")
NEGATIONS = words("not never refute wont no")
# These describe an assertion, or lead to its subject.
IGNORED = words("""
    pass all as describedas withfailmessage because withcontext messagethat
    causethat end then catch finally set send timeout get post
    usingrecursivecomparison nothingraised""")

_RELATIONS = {
    EQUAL: """
        eq eql equal equals same sameas sameinstanceas strictequal strictequals streq
        arrayequals iterableequals listequal dictequal tupleequal setequal sequenceequal
        multilineequal containsexactlyelementsin containsexactly exactly identical diff
        calledoncewith awaitedoncewith calledexactlyoncewith hasvalue jsoneq
        strictsame floateq doubleeq arrayequal frameequal elementsare""",
    ALIKE: """
        fullmatch equalvalues equalsignorecase equalignoringcase equalfold strcaseeq
        countequal elementsmatch matcharray containexactly containsexactlyinanyorder
        members equivalent looseequal calledwith lastcalledwith nthcalledwith
        awaitedwith unorderedelementsare equalscanonicalizing equalsignoringcase""",
    NEAR: """
        almostequal almostequals close closeto near indelta inepsilon within approx
        approximately allclose equalswithdelta approxeq relativeeq""",
    PART: """
        contain contains containing include includes in match matches matchobject regex
        regexp regexpmatches startswith endswith startwith endwith prefix suffix substr
        containsstring stringcontainsstring containequal containskey key keys property
        subset subsetof superset anycall calls between inrange search
        matchesregularexpression arraykey textcontent""",
    "<": "lt less lessthan below",
    "<=": "le lte lessequal lessorequal lessthanorequal lessthanequal atmost most",
    ">": "gt greater greaterthan above",
    ">=": """
        ge gte greaterequal greaterorequal greaterthanorequal greaterthanequal atleast
        least""",
    EITHER: "any one containsany containsanyelementsin satisfiesany",
    TYPE: "instance instanceof isinstance type kind kindof",
    RAISES: """
        raises raise raisesregex raisesregexp raisesmessage raiseerror raiseexception
        throw throws throwerror throwsexactly throwsasync throwsexception throwserror
        throwsany throwsanyasync anythrow thrownby exceptionoftype exceptiontype
        rejects rejectedwith rejected failswith fails warns warnsregex exception
        exceptionmessage exceptionmessagematches deprecatedcall panics panicswithvalue
        panicswitherror erroris erroras equalerror errorcontains""",
    CALLED: "called awaited received",
    FAIL: "fail failnow flunk unreachable",
}
RELATIONS = {
    name: relation for relation, names in _RELATIONS.items() for name in names.split()
}
# A matcher that is not listed goes by any of these in its name.
BY_FRAGMENT = {
    **dict.fromkeys(("contain", "match", "start", "ends", "includ", "any"), PART),
    "greater": ">",
    "less": "<",
    "ignor": ALIKE,
}
# These take the expected value first.
NEEDLE_FIRST = words("in stringcontainsstring arraykey instance instanceof kind type")
# The subject's size is what these compare.
SIZES = words("len length size count calledtimes callcount")
# A mock's size is how often it was called. These names say how often.
CALL_COUNTS = {
    "calledonce": "1",
    "awaitedonce": "1",
    "calledtwice": "2",
    "calledthrice": "3",
}

# The names that bring their own expected value: relation, whether negated, value.
FIXED: dict[str, tuple[str, bool, Words]] = {
    **dict.fromkeys(words("truthy ok"), (TRUTHY, False, ())),
    **dict.fromkeys(words("falsy falsey"), (TRUTHY, True, ())),
    "true": (EQUAL, False, (TRUE,)),
    "false": (EQUAL, False, (FALSE,)),
    **dict.fromkeys(words("null nil none nullvalue iferror"), (EQUAL, False, (NULL,))),
    "undefined": (EQUAL, False, ("undefined",)),
    "defined": (EQUAL, True, ("undefined",)),
    **dict.fromkeys(
        words("error exist exists occurred present some"), (EQUAL, True, (NULL,))
    ),
    **dict.fromkeys(words("empty zero"), (EQUAL, False, ("0",))),
    "positive": (">", False, ("0",)),
    "negative": ("<", False, ("0",)),
}

# In an expected value, these accept more than one.
WILDCARDS = words("""
    ANY Anything AnythingOfType any anything anyInt anyLong anyString anyList approx
    arrayContaining objectContaining stringContaining stringMatching hash_including
    a_kind_of an_instance_of kind_of instance_of atLeast atLeastOnce atMost at_least
    IsAny _ ignoringFields IgnoreFields""")
# Applied to an operand, these throw part of it away.
LOSSY = words("""
    abs any anyMatch bool Boolean casefold ceil downcase floor frozenset lower round
    Round set some sort sorted strip toFixed toLowerCase toUpperCase to_lowercase
    ToLower trim Trim TrimSpace type typeof upper""")
# Inside `all(...)`, these leave out some of what it checked.
FILTERING = words("filter if islice select slice take")
# These give a default, which may be the very value that is expected.
DEFAULTING = words("? get getOrDefault getattr orElse unwrap_or")
# Any test may call these, so they do not say which code it is about.
PLUMBING = words("""
    Errorf Fatalf Parallel Run Sprintf String all approx async dict fmt for func
    function if in int isinstance len list make print range repr str string stringify
    toString tuple""")
BROAD_EXCEPTIONS = words("""
    BaseException Error Exception RuntimeException StandardError Throwable Warning
    exception ArithmeticError LookupError""")
