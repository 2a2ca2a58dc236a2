#!/bin/sh
# The main job from end to end, in a scratch store that is removed afterwards.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$(dirname "$0")/session.json" "$scratch"
cd "$scratch"

# Nothing here depends on the user's own settings or touches their store.
unset REFL_STORE REFL_STATE_DIR
export XDG_CONFIG_HOME="$scratch/config" XDG_DATA_HOME="$scratch/data"
export GIT_CONFIG_GLOBAL=/dev/null REFL_REVIEWER="demo script"
export GIT_AUTHOR_NAME=demo GIT_AUTHOR_EMAIL=demo@example.invalid
export GIT_COMMITTER_NAME=demo GIT_COMMITTER_EMAIL=demo@example.invalid

step() {
    printf '\n$ refl %s\n' "$*"
    refl "$@"
}

# Sends the event that Claude Code sends before it runs a command, and shows the hook's answer.
agent_tries() {
    printf '\nThe agent is about to run: %s\n' "$1"
    event='{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "%s"}}'
    # shellcheck disable=SC2059
    reply=$(printf "$event" "$1" | refl hook claude-code)
    case $reply in
        *'"deny"'*)
            reason=${reply#*'"permissionDecisionReason": "'}
            printf '%b\n' "${reason%'"}}'}"
            ;;
        *) echo "refl lets it run." ;;
    esac
}

printf 'A correction, in session.json:\n%s\n' "$(grep -o 'No, we use[^"]*' session.json)"
step init
step learn session.json
step pending
id=$(refl pending | awk '/We use pnpm/ { print $1 }')
step diff "$id"
step approve "$id"
step recall pnpm
agent_tries "npm install dayjs"
agent_tries "pnpm add dayjs"
step rollback --id "$id"
step recall pnpm
agent_tries "npm install dayjs"
step log
step verify
