"""The names by which languages and test frameworks mark their files."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SOURCE = words("""
    abap ada adb ado ads agda ahk aidl aj al apex apl applescript as ascx ashx asm
    asp aspx astro au3 awk bal bas bash bat bb bbappend bbclass bicep c c++ cairo
    capnp carbon cbl cc ccm cfc cfm chpl chs circom cjs cl clj cljc cljs cls cmd cob
    coffee comp cpp cppm cpy cr cs csh csx cts cu cue cuh cxx cxxm d dart dhall di
    dpr dyl dylan e ebuild eclass el elm erl escript ex exs f f03 f08 f77 f90 f95
    factor fbs fish fnl for fpp frag fs fsi fst fsx fut fypp g4 gd gdshader gjs
    gleam glsl go gql graphql groovy gs gts gvy h h++ ha hack hcl hh hip hlsl hlsli
    hpp hrl hs hsc hx hxx hy idl idr inc inl ino ipp ipynb ispc ixx jai janet java
    jcl jl js jsm jsonnet jsx ksh kt kts l lagda lean lex lfe lhs libsonnet lisp ll
    lpr ls lsp lua luau m metal mjs ml mli mll mly mm mojo moon move mq4 mq5 mts
    mxml nasm nf nim nims nix nu odin pas pde php pkb pkl pks pl pm pony pp prisma
    prolog proto ps1 psm1 purs pxd pxi py pyi pyw pyx q ql qll qml r rake raku
    rakumod rb rbi rbs re rego rei res resi rexx rkt roc rpy rs s sage sas sc scad
    scala sci scm sh smithy smk sml sol sql ss st stan sv svelte svh swift tcl td tf
    thrift thy tl tpp trigger ts tsx v vala vapi vb vbs vert vh vhd vhdl vim vue vy
    wat wdl wgsl wl wren xq xql xqm xs xsl xslt xtend y yrl yy zig zsh""")
# Templates and styles are part of a product, except in its documentation.
PAGES = words("""
    cshtml css ecr eex ejs erb ftl gohtml gotmpl gsp haml handlebars hbs heex htm
    html j2 jade jbuilder jinja jinja2 jsp leex less liquid mako marko mustache njk
    phtml pug razor sass scss slim slint styl templ tmpl tpl twig vm xaml xhtml""")
TESTS_ONLY = words("""
    ambr bats cram expected feature golden pf phpt plt rakutest robot slt snap t
    test testsuite txtar vader xctestplan""")
TEXT = words("adoc asciidoc markdown md mdx rdoc rst txt") | {""}
ABOUT = words("""
    authors changelog codeowners contributing copying licence license notice owners
    readme""")
LOCKS = (
    ".lock",
    ".lockb",
    ".lockfile",
    "-lock.json",
    ".lock.json",
    "-lock.yaml",
    ".lock.hcl",
    ".resolved",
    "go.sum",
)
PROGRAM_FOLDERS = words("bin exe libexec sbin script scripts")

# These four are compared in lower case, without `-`, `_`, `.` and spaces.
TEST_FOLDERS = words("""
    test testsuite testsuites testthat tinytest testdata testfiles testfixtures
    testresources testassets testinputs testutil testutils testutilities testhelper
    testhelpers testsupport testlib testcommon testproject testprojects testapp
    testapps testsrc srctest testbench testdoubles tst cypress e2e maestro autotest
    selftest mochitest regress mocks fuzzers fuzztargets stepdefinitions fuzzing
    testscripts testdriver testharness""")
TEST_FILES = words("""
    conftest tests runtests testutil testutils testhelper testhelpers testharness
    testsupport testsetup setuptests setupjest spechelper railshelper jestsetup
    vitestsetup jestconfig vitestconfig karmaconf playwrightconfig cypressconfig
    testhelp vitestworkspace wdioconf""")
HELPERS = (
    "testutils",
    "testutilities",
    "testhelpers",
    "testsupport",
    "testingsupport",
    "testingutils",
)
NOT_ABOUT_TESTING = (
    "contests",
    "protests",
    "attests",
    "abtest",
    "abtests",
    "hittest",
    "speedtest",
    "labtests",
)

EXACT_TEST_FOLDERS = words(
    "fixtures __fixtures__ __snapshot__ __snapshots__ __image_snapshots__ fuzz"
)
TOP_TEST_FOLDERS = words("""
    t xt testing integration acceptance features/steps features/support
    features/bootstrap playwright qa testcases""")
LEVELS = words("""
    acceptance android api browser component e2e func functional fuzz i
    instrumentation int integ integration it load perf regression smoke snapshot
    stress sys system u ui unit""")
DATA_FOLDERS = words(
    "fixture snapshots golden goldens cassettes vcr_cassettes molecule testcases"
)
SPEC_DATA_FOLDERS = words("support dummy data files resources factories helpers")
NEWS_FOLDERS = words("changelog changelog.d changes news newsfragments")
DOC_FOLDERS = words("doc docs documentation guides man site website")

_SCRIPTS = "cjs coffee cts js jsx mjs mts ts tsx"
JVM = words("aj clj groovy java kt kts scala")
_HARDWARE = words("sv v vhd vhdl")
# A word marks a test only in the languages where that is the convention:
# `tensor_spec.py` and `test.go` are code.
SPEC_LANGUAGES = words(f"""
    {_SCRIPTS} bash clj cljs cr exs fnl groovy hs java kt lua m moon nim php rake rb
    scala sh swift vim vue""")
OWN_FOLDERS = {
    **dict.fromkeys(words("pl pm"), ("/t/",)),
    **dict.fromkeys(_HARDWARE, ("/tb/",)),
    **dict.fromkeys(JVM, ("/src/test-",)),
    "go": ("/fake/", "/fakes/", "/mock/"),
    "ts": ("/app/testing/",),
}
_TEST_PREFIX_LANGUAGES = words("""
    bash c cc cjs cpp cxx f90 gd h hpp jl js lua m mjs ml nim php pl py rb rs sh sql vim
    zig""")
FIRST_WORDS = {
    "test": _TEST_PREFIX_LANGUAGES | {""},
    "tst": words("cpp qml"),
    "tb": _HARDWARE,
    "mock": words("go"),
}
# `test.js` is a test, unless it is the subcommand or the environment of that name.
BARE_TEST = FIRST_WORDS["test"] | words(f"{_SCRIPTS} d dart r swift")
NOT_BARE_TEST_FOLDERS = words("cli cmd command commands environments")
LAST_WORDS = {
    **dict.fromkeys(
        words("test tests unittest unittests browsertest uitest apitest perftest"),
        SOURCE | {""},
    ),
    **dict.fromkeys(words("testutil testutils fuzzer"), SOURCE),
    "spec": SPEC_LANGUAGES - {"java", "kt", "m", "php", "swift", "vue"},
    "testing": words("cc h"),
    "t": words("sol"),
    "suite": words("erl"),
    "tb": _HARDWARE,
    "mock": words("go"),
    "fuzz": words("c cc cpp go zig"),
    "kunit": words("c"),
}
DOTTED_WORDS = words("""
    test tests spec specs cy e2e e2e-spec int-spec test-d spec-d tftest mock mocks
    approved verified fixture fixtures tst vitest""")
HELPER_WORDS = words("base common helper helpers impl support util utils")
CLASS_ENDINGS = {
    "Test": words("cc cfc cls cpp cs fs groovy hx java kt m mm pas php scala swift vb"),
    "Tests": words("cc cls cpp cs elm fs groovy hs java kt m mm pas scala swift vb"),
    "Spec": words("cfc coffee groovy js scala"),
    "Cest": words("php"),
}
# Below `src/`, these languages use `Test/` for the namespace of a testing library.
NAMESPACED = words("elm hs php purs")
# What these languages keep under such a folder is shipped, even a testing library.
SHIPPED_FROM = {
    **dict.fromkeys(words("dart ex pm"), ("lib",)),
    "rb": ("lib", "app"),
    "r": ("R",),
    "sql": ("macros",),
    "swift": ("Sources",),
}
