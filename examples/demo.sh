#!/bin/sh
# The main job from end to end, in a scratch store that is removed afterwards.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$(dirname "$0")/session.json" "$scratch"
cd "$scratch"

# Nothing here depends on the user's own settings or touches their store.
unset REFL_STORE REFL_STATE_DIR
export XDG_CONFIG_HOME="$scratch/config" GIT_CONFIG_GLOBAL=/dev/null REFL_REVIEWER="demo script"
export GIT_AUTHOR_NAME=demo GIT_AUTHOR_EMAIL=demo@example.invalid
export GIT_COMMITTER_NAME=demo GIT_COMMITTER_EMAIL=demo@example.invalid

step() {
    printf '\n$ refl %s\n' "$*"
    refl "$@"
}

step init
step learn session.json
step pending
id=$(refl pending | awk '/pnpm/ { print $1 }')
step diff "$id"
step approve "$id"
step recall pnpm
step rollback --id "$id"
step recall pnpm
step log
step verify
