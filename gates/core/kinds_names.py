"""The names by which languages and test frameworks mark their files."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SOURCE = words("""
    ada adb ads agda ahk aidl aj al applescript asm asp aspx astro au3 awk bal bas bash bat bb bbappend bbclass bicep c
    c++ cairo cbl cc ccm cfc cfm chs circom cjs cl clj cljc cljs cls cmd cob coffee comp cpp cppm cr cs csh csx cts cu
    cuh cxx cxxm d dart di dpr el elm erl escript ex exs f f03 f08 f77 f90 f95 fish fnl for frag fs fsi fsx gd gdshader
    gjs gleam glsl go gql graphql groovy gts gvy h h++ hack hcl hh hlsl hlsli hpp hrl hs hsc hx hxx idl idr inc inl ino
    ipp ipynb ixx janet java jl js jsonnet jsx ksh kt kts l lean lex lfe lhs libsonnet lisp ll lpr lsp lua luau m metal
    mjs ml mli mll mly mm mojo move mts nim nims nix nu odin pas php pkb pks pl pm pony pp prisma proto ps1 psm1 purs
    pxd pxi py pyi pyw pyx qml r rake raku rakumod rb rbi rbs re rego rei res resi rkt roc rs s sas sc scala scm sh sml
    sol sql ss st sv svelte svh swift tcl tf thrift tpp trigger ts tsx v vala vb vbs vert vh vhd vhdl vim vue vy wat
    wgsl xq xql xqm xs xsl xslt y yrl yy zig zsh""")
# Templates and styles are part of a product, except in its documentation.
PAGES = words("""
    cshtml css eex ejs erb ftl gohtml gotmpl haml handlebars hbs heex htm html j2 jbuilder jinja jinja2 jsp leex less
    liquid mustache njk phtml pug razor sass scss slim styl templ tmpl tpl twig xaml""")
TESTS_ONLY = words("ambr bats cram feature golden phpt plt rakutest robot slt snap t txtar vader xctestplan")
PROSE = words("adoc asciidoc markdown md mdx rdoc rst txt") | {""}
ABOUT = words("authors changelog codeowners contributing copying licence license notice owners readme")
LOCKS = (".lock", ".lockb", ".lockfile", "-lock.json", ".lock.json", "-lock.yaml", ".lock.hcl", ".resolved", "go.sum")

# These three are compared in lower case, without `-`, `_`, `.` and spaces.
TEST_FOLDERS = words("""
    test testsuite testsuites testthat tinytest testdata testfiles testfixtures testresources testassets testinputs
    testutil testutils testutilities testhelper testhelpers testsupport testlib testcommon testproject testprojects
    testapp testapps testsrc srctest testbench testdoubles tst cypress e2e maestro autotest selftest mochitest regress
    mocks fuzz fuzzers fuzztargets stepdefinitions""")
TEST_FILES = words("""
    conftest tests runtests testutil testutils testhelper testhelpers testharness testsupport testsetup setuptests
    setupjest spechelper railshelper jestsetup vitestsetup jestconfig vitestconfig karmaconf playwrightconfig
    cypressconfig""")
NOT_ABOUT_TESTING = ("contests", "protests", "attests", "abtest", "abtests", "hittest", "speedtest", "labtests")

TOP_TEST_FOLDERS = words("t xt testing integration acceptance features/steps features/support features/bootstrap")
LEVELS = words("""
    acceptance android api browser component e2e func functional fuzz instrumentation integ integration it load perf
    regression smoke snapshot stress sys system ui unit""")
DATA_FOLDERS = words("fixture snapshots golden goldens cassettes vcr_cassettes testcases molecule")
SPEC_DATA_FOLDERS = words("support dummy data files resources factories helpers")
DOC_FOLDERS = words("doc docs documentation guides man site website")

_SCRIPTS = "cjs coffee cts js jsx mjs mts ts tsx"
_HARDWARE = words("sv v vhd vhdl")
# A word marks a test only in the languages where that is the convention: `tensor_spec.py` and `test.go` are code.
SPEC_LANGUAGES = words(f"{_SCRIPTS} bash clj cljs cr exs fnl groovy hs java kt lua nim php rb scala sh swift vim")
FIRST_WORDS = {
    "test": words("bash c cc cjs cpp cxx f90 gd jl js lua m mjs ml nim php pl py rb rs sh sql vim zig") | {""},
    "tst": words("cpp qml"),
    "tb": _HARDWARE,
    "mock": words("go"),
}
LAST_WORDS = {
    **dict.fromkeys(words("test tests unittest unittests browsertest uitest apitest perftest"), SOURCE | {""}),
    **dict.fromkeys(words("testutil testutils fuzzer"), SOURCE),
    "spec": SPEC_LANGUAGES - {"php", "java", "kt", "swift"},
    "suite": words("erl"),
    "tb": _HARDWARE,
    "mock": words("go"),
    "fuzz": words("c cc cpp go zig"),
    "kunit": words("c"),
}
DOTTED_WORDS = words("test tests spec specs cy e2e e2e-spec int-spec test-d spec-d tftest mock mocks approved verified")
CLASS_ENDINGS = {
    "Test": words("cc cfc cls cpp cs fs groovy hx java kt m mm pas php scala swift vb"),
    "Tests": words("cc cls cpp cs elm fs groovy hs java kt m mm pas scala swift vb"),
    "Spec": words("cfc coffee groovy js scala"),
    "Cest": words("php"),
}
# Whatever these languages keep under such a folder is shipped, even a library for testing.
SHIPPED_FROM = {
    **dict.fromkeys(words("dart ex pm"), ("lib",)),
    "rb": ("lib", "app"),
    "r": ("R",),
    "swift": ("Sources",),
}
