#!/bin/sh
# Installs each dependency at the lowest version that pyproject.toml allows, and runs the tests that
# use it. The extra `dev` needs newer versions than users do, so it has an environment of its own.
# tests/lowest.sh PYTHON FOLDER, in the checkout. PYTHON has `packaging`. FOLDER is used again.
set -eu
python=$1
mkdir -p "$2"
folder=$(cd "$2" && pwd)
unset PYTHONPATH

# enter NAME GROUP...
enter() {
    environment=$folder/$1
    shift
    test -x "$environment/bin/pip" || "$python" -m venv "$environment"
    "$python" tests/helpers/lower_bounds.py "$@" > "$environment/pins.txt"
    bin=$environment/bin
}

install() {
    CMAKE_ARGS="-DLLAVA_BUILD=OFF ${CMAKE_ARGS:-}" \
        "$bin/pip" install --quiet --no-compile --requirement "$environment/pins.txt" "$@"
}

run() {
    PATH="$bin:$PATH" "$@"
}

enter users base anthropic bench local openai-agents serve train
install . hypothesis pexpect pyte pytest
export REFL_MODELS_DIR="${REFL_MODELS_DIR:-$folder/models}"
run refl models pull tiny
run pytest -q -rs \
    tests/adapters/test_mcp.py::test_every_tool_through_the_real_client \
    tests/adapters/test_sdks.py \
    tests/cli/test_review_list.py::test_text_stays_text_and_whole_on_a_narrow_screen \
    tests/enforce/test_command_rules.py \
    tests/formats/test_host_settings.py \
    tests/formats/test_streaming.py::test_an_archive_of_several_frames \
    tests/formats/test_streaming.py::test_a_cut_off_archive_gives_its_start \
    tests/instructions/test_statements.py \
    tests/local/test_encoders.py \
    tests/local/test_talking.py \
    tests/models/test_backends.py::test_an_unreachable_endpoint_is_one_line_and_exit_4 \
    tests/models/test_endpoint.py::test_what_may_pass_is_tried_again_after_the_wait \
    tests/models/test_endpoint.py::test_a_stream_that_ends_early_is_no_answer \
    tests/propose/test_lock.py::test_a_lock_waits_for_review_then_installs_by_hash \
    tests/scan/test_advisories.py \
    tests/scan/test_sbom.py \
    tests/secrets/test_secrets.py::test_secret_shapes \
    tests/serve/test_operating.py \
    tests/serve/test_published_sessions.py \
    tests/store/postgres \
    'tests/sync/test_connect.py::test_connecting_twice_and_undoing_leaves_every_byte[codex-\n]' \
    'tests/sync/test_connect.py::test_connecting_twice_and_undoing_leaves_every_byte[hermes-\n]' \
    tests/test_benchmark_tools.py

enter dev build dev serve
install
install --no-build-isolation .
run pytest -q -rs -n 1 \
    tests/adapters/test_sdks.py::test_the_session_with_the_real_runner \
    tests/cli/test_review_list.py::test_text_stays_text_and_whole_on_a_narrow_screen \
    tests/erase/test_purge.py::test_the_printed_command_clears_the_history \
    tests/serve/browser/test_page_by_link.py \
    tests/serve/test_schemathesis.py \
    tests/secrets/test_shortcuts.py::test_joined_terms_are_the_terms \
    tests/githook/test_hook_install.py::test_the_manifest_under_the_real_pre_commit \
    tests/store/test_journal.py::test_the_lock_excludes_an_older_refl_and_is_excluded_by_it
run ruff check .
run ruff format --check .
run lint-imports --no-logo
run mypy --cache-dir "$folder/mypy"
