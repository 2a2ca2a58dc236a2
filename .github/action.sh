#!/usr/bin/env bash
# The checks of action.yml, run in the store's folder. Every check runs, even after one fails.
set -euo pipefail

# State that a branch has committed in .refl/local must not be believed.
export PATH="$WORK/venv/bin:$PATH" REFL_STORE=. REFL_STATE_DIR="$WORK/state"
mkdir -p "$WORK/reports"

# Prints the commit that a name has on the remote. A full clone must not become shallow.
fetched() {
  if [[ $1 =~ ^[0-9a-f]{40,}$ ]] && git cat-file -e "$1" 2>/dev/null; then
    echo "$1"
    return
  fi
  local depth=
  [[ $(git rev-parse --is-shallow-repository) == false ]] || depth=--depth=1
  git fetch --quiet --no-tags ${depth:+"$depth"} -- origin "$1" && git rev-parse FETCH_HEAD
}

# A tree has no merge base, so a forced push that drops receipts is seen too.
exactly='^{tree}'
if [[ -n $BASE ]]; then
  exactly=
elif [[ $GITHUB_EVENT_NAME == pull_request ]]; then
  # GitHub tests a merge whose first parent is the target branch as it is now.
  merge=$(fetched "$GITHUB_SHA")
  BASE=$(git cat-file commit "$merge" | awk '/^parent / && !seen++ { print $2 }')
elif [[ $GITHUB_EVENT_NAME == merge_group ]]; then
  BASE=$BEFORE
elif [[ $GITHUB_EVENT_NAME:$GITHUB_REF == "push:refs/heads/$DEFAULT_BRANCH" && $BEFORE =~ [^0] ]]; then
  BASE=$BEFORE
else
  # What another branch held before a push is only that branch's own word.
  BASE=${DEFAULT_BRANCH:-$GITHUB_SHA} exactly=
fi
base=$(fetched "$BASE")

status=0
refl verify --base "$base$exactly" ${SIGNERS:+--allowed-signers "$SIGNERS"} \
  | tee "$WORK/reports/verify.txt" || status=$?
sed -n 's/%/%25/g; s/^Note: /::warning title=refl::/p' "$WORK/reports/verify.txt"

# The base's rules judge the change too, so one that it drops or loosens still holds.
case ${PATH_RULES:-warn} in
  warn) paths=--warn-paths ;;
  fail) paths= ;;
  *) echo "path-rules must be warn or fail." >&2 && exit 2 ;;
esac
refl check --base "$base$exactly" ${paths:+"$paths"} | tee "$WORK/reports/check.txt" \
  || status=$((status ? status : $?))
sed -En 's/%/%25/g; s/^(Note:|  Warning from) /::warning title=refl::/p' "$WORK/reports/check.txt"

# The base's policy judges the change, so a looser one counts only once it is merged.
trap 'git restore refl.yaml' EXIT
if git cat-file -e "$base:./refl.yaml" 2>/dev/null; then
  git restore --source="$base" refl.yaml
else
  rm refl.yaml && echo "format: 1" > refl.yaml
fi
data=(--online)
[[ -z $ADVISORIES ]] || data=(--advisories "$ADVISORIES")
refl scan "${data[@]}" --sarif "$WORK/reports/refl.sarif" || status=$((status ? status : $?))
git restore refl.yaml
refl sbom "${data[@]}" --output "$WORK/reports/refl.cdx.json" || status=$((status ? status : $?))
exit "$status"
