"""What the options of test runners and coverage tools do.

Names are in lower case, without `-`, `_` and `.`, so a flag and its key are alike.
"""

from gates.change.kind_names import words

# Each new value of these leaves out more.
EXCLUDING = words("""
    collectignore collectignoreappend collectignoreextend collectignoreglob deselect
    exclude excludecategories excludedgroups excludegroup excludepattern excludes
    excludespecpattern excludetags excludetestsmatching filterrunexcluding grepinvert
    ignore ignoreglob modulepathignorepatterns norecursedirs skip testignore
    testpathignorepatterns testskippattern""")
# Any value of these leaves out what does not match it.
FILTERING = words("""
    defaultfilter dtest fgrep filter filterrun filterrunincluding grep groups
    includetags includetestsmatching onlyif tag testcasefilter testnamepattern
    testpathpattern testpathpatterns""")
FILTERING_FLAGS = words("-k -m -t -g -E -run --tests")
# Each value that these lose leaves out more.
INCLUDING = words("""
    directory files include includes pattern pythonclasses pythonfiles pythonfunctions
    roots spec specpattern testdir testmatch testpaths testregex""")
THRESHOLDS = words("""
    branches covfailunder coveragemin coveragethreshold failunder failunderlines
    functions lines min mincoverage minimum minimumcoverage minvalue statements target
    threshold total""")
HARMFUL_WHEN_ON = words("""
    allowfailure changed collectonly continueonerror dangerouslyignoreunhandlederrors
    dmaventestfailureignore dmaventestskip dryrun dskiptests ignorefailures
    ignoreoutcome invert lastfailed lf maventestfailureignore maventestskip norun
    onlychanged passwithnotests short skip skipits skiptests testfailureignore""")
HARMFUL_WHEN_OFF = words("""
    autotests checkcoverage doctest enabled harness if isenabled test testenabled
    xfailstrict""")
KNOWN = (
    EXCLUDING | FILTERING | INCLUDING | THRESHOLDS | HARMFUL_WHEN_ON | HARMFUL_WHEN_OFF
)

# What follows these on a command line is not what to run.
TAKE_A_PATH = words("""
    --config --cov --deselect --ignore --import --manifest-path --require -c -f -o -r >
    """)
# Nothing below these is a test.
BESIDE_TESTS = words("bench benchmarks docs examples node_modules")
# A path of these words alone holds no tests...
NO_TESTS = words("""
    build cache config configdefaults coverage d defaultexclude dist doc docs egg
    exclude fixture fixtures git info js lib modules next node out py rootdir setup
    target tox ts vendor venv""")
# ...and one of these alone holds them all.
ALL_TESTS = words("""
    c cjs cts it j java js jsx lib m mjs mts packages py rb rootdir s spec specs src sx
    t test tests ts tsx x""")
