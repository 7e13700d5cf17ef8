"""What differs between languages: comments, strings, blocks, and how a test begins.

A pattern is compiled only when a file of its language has changed.
"""

from typing import NamedTuple

_DOUBLE = r'(?<!\\)"(?:[^"\\\n]|\\.)*+"'
_SINGLE = r"(?<!\\)'(?:[^'\\\n]|\\.)*+'"
_LONG_QUOTED = r""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?"""
_CHARACTER = r"'(?:\\.[^'\n]{0,8}|[^\\'])'"
_TRIPLE = r'"""(?:[^"\\]|\\.|"(?!""))*+(?:""")?'
_TRIPLE_SINGLE = _TRIPLE.replace('"', "'")
_BACKTICKS = r"`(?:[^`\\]|\\.)*+`?"
_REGEX = (
    r"/(?:(?<=[(,=:\[!&|]/)|(?<=[,=:&|~h \t] /))(?![ >])"
    r"(?:\[[^]\n]{0,99}]|[^/\\\n]|\\.){1,500}+/"
)
_HEREDOC = r"""<<[-~<]['"]?(?P<end>[A-Z_]{2,30})\b.*?(?:\n\s*+(?P=end)\b|\Z)"""
_SLASH_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_HASH_COMMENT = r"#[^\n]*"

_AT_SIGN = r"@[\w.:]+"
_C_FUNCTION = r"(?:[\w<>\[\],.?*&:]++\s++){1,8}?(?P<name>\w+)\s*(?:<[\w, ]+>)?\("
_CALLED_TEST = r"(?:Deno\.|QUnit\.)?[xf]?(?:it|test|specify|scenario|testWidgets)"


class Language(NamedTuple):
    name: str
    comment: str
    string: str
    # The start of a function, with its `name`.
    function: str
    # The start of a test that is written as a call.
    test_call: str = ""
    # How the name of a function begins, if that makes it a test.
    test_prefix: tuple[str, ...] = ()
    # An attribute, up to its arguments or with its opening bracket.
    attribute: str = _AT_SIGN
    indented: bool = False  # blocks go by indentation, not by braces
    bare_calls: bool = False  # `assert_equal 1, a`
    trailing_blocks: bool = False  # `assertFails { a() }`
    typed: bool = True  # only `true` is true


PYTHON = Language(
    "python",
    _HASH_COMMENT,
    f"{_TRIPLE}|{_TRIPLE_SINGLE}|{_DOUBLE}|{_SINGLE}",
    r"(?:async\s+)?def\s+(?P<name>\w+)",
    test_prefix=("test",),
    indented=True,
    typed=False,
)
RUBY = Language(
    "ruby",
    rf"{_HASH_COMMENT}|\n=begin.*?(?:\n=end|\Z)",
    f"{_TRIPLE}|{_DOUBLE}|{_SINGLE}|{_REGEX}|{_HEREDOC}",
    r"defp?\s+(?:self\.)?(?P<name>\w+)",
    r"(?:[xf]?(?:it|its|test|specify|scenario|example|should)|skip|pending)"
    r"""(?=[ (]+["{:]| do\b)""",
    test_prefix=("test_",),
    attribute="@tag",
    indented=True,
    bare_calls=True,
    typed=False,
)
JAVASCRIPT = Language(
    "javascript",
    _SLASH_COMMENT,
    f"{_DOUBLE}|{_SINGLE}|{_BACKTICKS}|{_REGEX}",
    r"(?:export\s+)?(?:async\s+)?(?:function[\s*]+|(?:const|let|var)\s+(?=\w+\s*=\s*"
    r"(?:async\s*)?(?:function\b|\([^()]*+\)[^=\n]{0,80}=>|\w+\s*=>)))(?P<name>\w+)",
    rf"(?:await\s+)?{_CALLED_TEST}"
    r"""(?:\.(?!describe|before|after|use|extend|set)\w+)*\s*[("<]""",
    typed=False,
)
GO = Language(
    "go",
    _SLASH_COMMENT,
    f"{_DOUBLE}|{_CHARACTER}|`[^`]*+`?",
    r"func\s*(?:\([^()]*+\)\s*)?(?P<name>\w+)",
    r"[XFP]?It\(",
    test_prefix=("Test", "Fuzz", "Example"),
)
RUST = Language(
    "rust",
    _SLASH_COMMENT,
    rf"""r(?P<hashes>#*+)".*?(?:"(?P=hashes)|\Z)|"(?:[^"\\]|\\.)*+"?|{_CHARACTER}""",
    r"(?:pub(?:\([\w :]+\))?\s+)?(?:(?:async|unsafe|const)\s+)*fn\s+(?P<name>\w+)",
    r'test\s+"',  # Zig
    attribute=r"#\[",
)
JAVA = Language(
    "java",
    _SLASH_COMMENT,
    f"{_TRIPLE}|{_DOUBLE}|{_CHARACTER}",
    _C_FUNCTION,
)
KOTLIN = Language(
    "kotlin",
    _SLASH_COMMENT,
    rf"{_TRIPLE}|{_DOUBLE}|{_SINGLE}|`[^`\n]*+`",
    r"""(?:\w+\s+){0,4}?(?:fun|def|void)\s+(?P<name>\w+|"+)""",
    rf"""{_CALLED_TEST}\s*\(|"+\s*(?:in\s*)?\{{""",
    trailing_blocks=True,
)
SWIFT = KOTLIN._replace(
    name="swift",
    function=r"(?:\w+\s+){0,4}?func\s+(?P<name>\w+)",
    test_prefix=("test",),
)
CSHARP = JAVA._replace(
    name="csharp", string=f'@"(?:[^"]|"")*+"?|{JAVA.string}', attribute=r"\["
)
CPP = JAVA._replace(
    name="c++",
    string=rf'R"(?P<end>\w{{0,16}})\(.*?(?:\)(?P=end)"|\Z)|{_DOUBLE}|{_CHARACTER}',
    test_call=r"(?:TYPED_|BOOST_AUTO_)?(?:TEST(?:_[FP]|_CASE\w*)?|SCENARIO)\s*\(",
    test_prefix=("test",),
)
PHP = Language(
    "php",
    rf"{_SLASH_COMMENT}|#(?!\[)[^\n]*|<\?php",
    f"{_LONG_QUOTED}|{_HEREDOC}",
    r"(?:\w+\s+){0,3}?function\s+(?P<name>\w+)",
    r"(?:it|test)\s*\(",
    test_prefix=("test",),
    attribute=r"#\[",
    typed=False,
)

_EXTENSIONS = {
    "py": PYTHON,
    "rb ex exs cr": RUBY,
    "js jsx mjs cjs ts tsx mts cts dart": JAVASCRIPT,
    "go": GO,
    "rs zig": RUST,
    "java": JAVA,
    "kt kts scala groovy": KOTLIN,
    "swift": SWIFT,
    "cs": CSHARP,
    "c cc cpp cxx h hpp cu mm": CPP,
    "php": PHP,
}


def language_of(path: str) -> Language | None:
    extension = path.rpartition(".")[2].lower()
    for extensions, language in _EXTENSIONS.items():
        if extension in extensions.split():
            return language
    return None
