#!/bin/sh
# Installs refl into clean environments outside the checkout, and runs the main job in each.
# tests/install.sh wheel|git PYTHON...
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
way=$1
shift
cp -R "$checkout/examples" "$scratch"
cd "$scratch"

for python in "$@"; do
    rm -rf env dist
    "$python" -m venv env
    source="git+file://$checkout"
    if [ "$way" = wheel ]; then
        env/bin/pip wheel --quiet --no-deps --wheel-dir dist "$checkout"
        source=$(echo dist/*.whl)
    fi
    env/bin/pip install --quiet --no-compile "$source"
    PATH="$scratch/env/bin:$PATH" sh examples/demo.sh > demo.txt
    grep -q 'all match' demo.txt
    env/bin/python -c 'import refl.adapters.mcp, refl.adapters.worker; from refl import Agent'
    echo "The main job ran: $way, $(env/bin/python --version)"
done
