# Sourced by the other scripts, with $root set. When all is in place, `set_up` starts no Python.

# Not .venv, which may be someone's own: this one is rebuilt without asking.
venv=$root/.cache/venv

set_up() {
    fingerprint=$({ printf '%s\n' "$root"; cat "$root/pyproject.toml" "$root/constraints.txt"; } | cksum)
    if [ -x "$venv/bin/python" ] && [ "$(cat "$venv/ready-to-$1" 2>/dev/null)" = "$fingerprint" ]; then
        return
    fi
    find_python
    "$python" -I "$root/scripts/install.py" "$venv" "$1" "$fingerprint" </dev/null >&2
}

# The bounds are those of requires-python in pyproject.toml. Chainlit sets the upper one.
suitable() {
    "$1" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' </dev/null >/dev/null 2>&1
}

find_python() {
    if [ -n "${PYTHON:-}" ]; then
        python=$PYTHON
        if suitable "$python"; then return; fi
        echo "PYTHON is set to '$PYTHON', which is not Python 3.11, 3.12 or 3.13. Change it or unset it." >&2
        exit 2
    fi
    for python in python3 python3.13 python3.12 python3.11 python /usr/bin/python3 \
        "${PYENV_ROOT:-${HOME:-}/.pyenv}"/versions/3.*/bin/python3 \
        "${HOME:-}"/.local/share/uv/python/cpython-3.*/bin/python3; do
        if suitable "$python"; then return; fi
    done
    echo "Confidence Engine needs Python 3.11, 3.12 or 3.13, and found none. Chainlit does not run on 3.14 yet." >&2
    echo "Install one beside yours ('brew install python@3.13', 'uv python install 3.13'), or set PYTHON to one." >&2
    exit 2
}
