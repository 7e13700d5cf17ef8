# Sourced by the plugin's two programs.

# Not in the plugin's data folder: git hooks point here, and outlive the plugin.
home=$HOME/.local/share/gates

# Runs the installed program $1, if there is one. `gates init` writes the first.
run_installed() {
    name=$1
    shift
    for program in "$home/bin/$name" "$home/venv/bin/$name"; do
        if [ -x "$program" ]; then exec "$program" "$@"; fi
    done
}

# Sets $python. On some systems plain python3 is too old, so it comes last.
find_python() {
    for python in python3.15 python3.14 python3.13 python3.12 python3.11 python3; do
        if command -v "$python" >/dev/null; then return 0; fi
    done
    return 1
}
