"""Whether a path is a test, code or other, by the conventions of languages and test frameworks."""

import functools
from collections.abc import Sequence

from gates.core.policy import matcher
from gates.repo.git import Repo
from gates.repo.trees import ABSENT, SUBMODULE, FileChange

TEST, CODE, OTHER = "test", "code", "other"
Overrides = Sequence[tuple[str, tuple[str, ...]]]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SOURCE = _words("""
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
_PAGES = _words("""
    cshtml css eex ejs erb ftl gohtml gotmpl haml handlebars hbs heex htm html j2 jbuilder jinja jinja2 jsp leex less
    liquid mustache njk phtml pug razor sass scss slim styl templ tmpl tpl twig xaml""")
_TESTS_ONLY = _words("ambr bats cram feature golden phpt plt rakutest robot snap t tftest txtar vader xctestplan")
_PROSE = _words("adoc asciidoc markdown md mdx org pdf pod qmd rdoc rmd rst")
_ABOUT = _words("authors changelog changes codeowners contributing copying licence license notice owners readme")
_LOCKS = _words("go.sum go.work.sum npm-shrinkwrap.json package-lock.json package.resolved packages.lock.json")
_LOCKS |= _words("pnpm-lock.yaml .terraform.lock.hcl")
_BUILD = _words("build.gradle.kts settings.gradle.kts")

# Folder names are compared in lower case, without `-`, `_` and `.`.
_TEST_FOLDERS = _words("""
    test tests testsuite testsuites unittest unittests testthat tinytest testdata testfiles testfixtures
    testresources testassets testinputs testutil testutils testhelper testhelpers testsupport testlib testcommon
    testproject testprojects testapp testapps testsrc tst cypress e2e autotest autotests selftest selftests jstests
    regress stepdefinitions""")
_TEST_FOLDERS_AS_SPELLED = _words("__mocks__ __snapshots__ __fixtures__ __image_snapshots__ __Snapshots__ molecule")
_DATA_FOLDERS = _words("fixtures fixture snapshots golden goldens cassettes testcases")
_DOC_FOLDERS = _words("doc docs documentation site website www")
_SOURCE_ROOTS = _words("lib src main")
_SUFFIXES = _words("test tests spec unittest unittests browsertest uitest apitest perftest tb suite")
_MIDDLES = _words("test tests spec specs cy e2e e2e-spec test-d spec-d tftest tftpl-test")
_HELPERS = _words("""
    conftest tests testutil testutils testhelper testhelpers setuptests testsetup spechelper railshelper jestsetup
    vitestsetup testsupport""")
# Where `test_name` is the convention. In Go, Java or Ruby applications it is as often a feature about tests.
_PREFIX_LANGUAGES = _words("bash c cc cpp cxx f90 gd jl lua m ml nim php pl py r rb sh sql vim zig")
_CLASS_LANGUAGES = _words("cfc cls cpp cs fs groovy hx java kt m mm pas php scala swift vb")
_CLASS_SUFFIXES = ("Test", "Tests", "Spec", "IT", "TestCase", "Cest")


def _squeezed(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "").replace(".", "")


def _parts(name: str) -> list[str]:
    return name.lower().replace("-", "_").replace(".", "_").replace(" ", "_").split("_")


def _is_test_folder(name: str, parent: str) -> bool:
    if _squeezed(name) in _TEST_FOLDERS or name in _TEST_FOLDERS_AS_SPELLED:
        return True
    if parent == "src" and (name.endswith("Test") or name == "it" or _starts_camel(name, ("test", "androidTest"))):
        return True  # a Gradle, Maven or sbt source set
    parts = _parts(name)
    return name.endswith(("Tests", ".Specs")) or (len(parts) > 1 and parts[-1] in ("test", "tests", "e2e", "unittests"))


def _starts_camel(name: str, prefixes: tuple[str, ...]) -> bool:
    return any(name.startswith(prefix) and name[len(prefix) : len(prefix) + 1].isupper() for prefix in prefixes)


@functools.lru_cache(maxsize=8192)
def _place(folder: str) -> str:
    """What a folder holds: tests, specs, data for tests, a build's main sources, docs, or "" for anything."""
    if not folder:
        return ""
    above, _, name = folder.rpartition("/")
    place, parent, lower = _place(above), above.rpartition("/")[2], name.lower()
    if place in ("tests", "main"):
        return place
    if parent == "src" and (name == "main" or name.endswith("Main")):
        return "main"
    if _is_test_folder(name, parent) or (not above and lower in ("t", "xt", "testing")):
        return "tests"
    if lower in ("spec", "specs") and place != "docs":
        return "specs"
    if lower in _DATA_FOLDERS and not place:
        return "data"
    return "docs" if lower in _DOC_FOLDERS and not place else place


def _is_test_name(stem: str, extension: str) -> bool:
    parts = _parts(stem)
    if _squeezed(stem) in _HELPERS or stem == "test" or not _MIDDLES.isdisjoint(stem.lower().split(".")[1:]):
        return True
    if extension == "sol" and stem.endswith(".t"):
        return True
    if len(parts) > 1 and (parts[-1] in _SUFFIXES or (parts[0] in ("test", "tst") and extension in _PREFIX_LANGUAGES)):
        return True
    if "_test_helper" in stem or "_test_util" in stem:
        return True
    return extension in _CLASS_LANGUAGES and stem.endswith(_CLASS_SUFFIXES)


def _by_convention(path: str) -> str:
    folder, _, name = path.rpartition("/")
    stem, dot, extension = name.rpartition(".")
    stem, extension = (stem, extension.lower()) if dot else (name, "")
    place, lower = _place(folder), name.lower()
    if extension in ("lock", "lockb", "lockfile") or lower in _LOCKS or lower in _BUILD:
        return OTHER
    if extension not in _SOURCE and stem.lower() in _ABOUT:
        return OTHER
    if place == "tests" or extension in _TESTS_ONLY:
        return TEST
    if extension in _SOURCE:
        return TEST if place == "specs" or (place != "main" and _is_test_name(stem, extension)) else CODE
    if place == "data" or (place == "specs" and "/fixtures/" in path):
        return TEST
    return CODE if extension in _PAGES and place not in ("docs", "specs") else OTHER


def _overridden(path: str, overrides: Overrides) -> str | None:
    return next((kind for kind, globs in reversed(overrides) if matcher(globs)(path)), None)


def path_kind(path: str, overrides: Overrides = ()) -> str:
    """From the name alone."""
    return (overrides and _overridden(path, overrides)) or _by_convention(path)


def file_kinds(repo: Repo, file: FileChange, overrides: Overrides = ()) -> tuple[str, ...]:
    """What a change to a file touches. Reads its blobs only where the name cannot tell."""
    if overrides and (chosen := _overridden(file.path, overrides)):
        return (chosen,)
    sides = [side for side in (file.old, file.new) if side.mode != ABSENT]
    if any(side.mode == SUBMODULE for side in sides):
        return (TEST if _place(file.path) == "tests" else CODE,)
    return (_by_convention(file.path),)
