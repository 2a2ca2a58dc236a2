PYTHON ?= python3
BIN := .venv/bin
SERVER_PATH := PATH="$$PATH:$(CURDIR)/.venv/llama.cpp/bin"
AGENTS := REAL_AGENTS="$(CURDIR)/.venv/agents/node_modules/.bin"

.PHONY: demo test test-local test-hermes test-reflexio test-hosts test-claude test-agents test-install test-lowest test-hip install-hip bench bench-service bench-faults bench-agents bench-models bench-recall bench-sessions train docs

demo: .venv/.base
	@PATH="$(CURDIR)/$(BIN):$$PATH" sh examples/demo.sh

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/pytest -q -n auto --ignore=tests/local --ignore=tests/hosts/real \
		--ignore=tests/hosts/test_hermes.py --ignore=tests/serve/reflexio

# Reflexio's published client needs Python 3.12. make test-reflexio [PYTHON312=path]
PYTHON312 ?= python3.12
test-reflexio: .venv/.dev .venv/.reflexio
	REFLEXIO_PYTHON="$(CURDIR)/.venv/reflexio/bin/python" $(BIN)/pytest -q -n auto tests/serve/reflexio

# Downloads 950 MB once, into .venv/models.
test-local: .venv/.local .venv/.dev .venv/.server
	REFL_MODELS_DIR=.venv/models $(BIN)/refl models pull tiny multilingual
	$(SERVER_PATH) REFL_MODELS_DIR="$(CURDIR)/.venv/models" $(BIN)/pytest -q -rs tests/local

# Hermes pins its dependencies, so it gets an environment of its own.
test-hermes: .venv/.dev .venv/.hermes
	$(BIN)/pytest -q tests/hosts/test_hermes.py

# Each agent's real client, in a scratch home, against a stand-in on loopback. Installs 2 GB once,
# and needs Node 24. make test-hosts [ONLY=gemini]
test-hosts: .venv/.dev .venv/.clients
	$(AGENTS) $(BIN)/pytest -q tests/hosts/real $(if $(ONLY),-k '$(ONLY)')

test-claude: ONLY = claude
test-claude: test-hosts

# The real `claude` and `codex` as models, likewise.
test-agents: .venv/.dev .venv/.clients
	$(AGENTS) $(BIN)/pytest -q tests/hosts/test_agent_commands.py

# make test-install [PYTHONS='python3.11 python3.13']
test-install:
	sh tests/install.sh wheel $(or $(PYTHONS),$(PYTHON))
	sh tests/install.sh git $(or $(PYTHONS),$(PYTHON))

# Every dependency at the lowest version that pyproject.toml allows, in environments of its own.
LOWEST ?= .venv/lowest
test-lowest: .venv/.base
	sh tests/lowest.sh $(BIN)/python '$(LOWEST)'

# Compiles with Debian's ROCm in a root file system of 6 GB. It takes an hour, and needs root but
# no card. make test-hip [GPU_TARGETS=gfx1030] [ROCM_ROOT=folder]
ROCM_ROOT ?= /var/cache/refl-debian-rocm
test-hip:
	sh tests/debian_rocm.sh '$(ROCM_ROOT)' \
		make install-hip GPU_TARGETS='$(or $(GPU_TARGETS),gfx942)' NO_CARD=1
	sh tests/debian_rocm.sh '$(ROCM_ROOT)' make test-local

# make install-hip [GPU_TARGETS=gfx942] [NO_CARD=1]
install-hip: .venv/.base
	$(BIN)/python -m refl.models.install_hip \
		$(if $(GPU_TARGETS),--targets '$(GPU_TARGETS)') $(if $(NO_CARD),--no-card)
	@touch .venv/.local

bench: .venv/.base
	$(BIN)/python benchmark/gate.py
	$(BIN)/python benchmark/prompt_hook.py
	$(BIN)/python benchmark/tool_hook.py
	$(BIN)/python benchmark/lessons.py
	$(BIN)/python benchmark/long_transcripts.py
	$(BIN)/python benchmark/scale.py
	$(BIN)/python benchmark/integrity.py

# Needs PostgreSQL's programs, with pgvector, on PATH.
bench-service: .venv/.dev
	$(BIN)/python benchmark/service_speed.py
	$(BIN)/python benchmark/service_faults.py
	$(BIN)/python benchmark/inbox_scale.py
	$(BIN)/python benchmark/many_users.py

bench-faults: .venv/.base
	$(BIN)/python benchmark/faults.py

# make bench-agents [HUMANEVAL=path/to/HumanEval.jsonl.gz] [RESULTS=folder]
# It goes on from the results that the folder holds, so name an empty one to measure afresh.
RESULTS ?= benchmark/results
bench-agents: .venv/.local .venv/.bench
	$(BIN)/refl models pull small
	$(if $(HUMANEVAL),$(BIN)/python benchmark/humaneval.py '$(HUMANEVAL)' \
		--results $(RESULTS)/humaneval.jsonl --plot $(RESULTS)/humaneval.svg,\
		@echo 'HumanEval is skipped: name its data with HUMANEVAL=PATH.')
	$(BIN)/python benchmark/mistakes.py --results $(RESULTS)/mistakes.jsonl --plot $(RESULTS)/mistakes.svg

bench-models: .venv/.local .venv/.server
	$(BIN)/refl models pull small
	$(SERVER_PATH) $(BIN)/python benchmark/models.py
	$(BIN)/python benchmark/lessons.py --model small

# make bench-recall LOCOMO=path/to/locomo10.json [SESSIONS='folder ...'] [MODELS=1]
bench-recall: .venv/.bench $(if $(MODELS),.venv/.local)
	$(if $(MODELS),$(BIN)/refl models pull tiny)
	$(if $(LOCOMO),$(BIN)/python benchmark/locomo.py '$(LOCOMO)' $(if $(MODELS),--models),\
		@echo 'LoCoMo is skipped: name its data with LOCOMO=PATH.')
	$(if $(SESSIONS),$(BIN)/python benchmark/lesson_recall.py $(SESSIONS) $(if $(MODELS),--models))
	$(BIN)/python benchmark/relevance.py $(if $(MODELS),--models)
	$(BIN)/python benchmark/retention.py $(if $(MODELS),--models) --plot .venv/retention.svg
	$(BIN)/python benchmark/recall_scale.py

# make bench-sessions SESSIONS='folder ...'
bench-sessions: .venv/.train
	$(BIN)/python benchmark/real_sessions.py --cross-validate $(SESSIONS)

# make train SESSIONS='folder ...' rewrites the lesson detector's weights.
train: .venv/.train
	$(BIN)/python benchmark/train_detector.py $(SESSIONS)

docs: .venv/.dev
	$(BIN)/python docs/generate_picture.py > docs/review.svg
	$(BIN)/python docs/generate_screenshot.py
	$(BIN)/python docs/generate_commands.py > docs/commands.md

.venv/.base: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "refl needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python -m compileall -q src
	@touch $@

.venv/.dev: .venv/.base
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@

.venv/.hermes: | .venv/.base
	$(PYTHON) -m venv .venv/hermes
	.venv/hermes/bin/pip install --quiet 'hermes-agent[mcp]==0.19.0'
	@touch $@

# With only what the client imports. Its server's dependencies are several gigabytes.
.venv/.reflexio: | .venv/.base
	$(PYTHON312) -m venv .venv/reflexio
	.venv/reflexio/bin/pip install --quiet aiohttp requests 'pydantic[email]' python-dateutil
	.venv/reflexio/bin/pip install --quiet --no-deps reflexio-ai==0.2.32
	@touch $@

.venv/.clients: tests/hosts/real/clients.json | .venv/.base
	mkdir -p .venv/agents
	cp $< .venv/agents/package.json
	npm install --engine-strict --no-audit --no-fund --no-package-lock --prefix .venv/agents
	@touch $@

.venv/.bench: .venv/.base
	$(BIN)/pip install --quiet --editable '.[bench]'
	@touch $@

.venv/.train: .venv/.base
	$(BIN)/pip install --quiet --editable '.[train]'
	@touch $@

# Compiles llama.cpp, which takes minutes; pip keeps the wheel for next time.
.venv/.local: .venv/.base
	CMAKE_ARGS="-DLLAVA_BUILD=OFF $$CMAKE_ARGS" $(BIN)/pip install --quiet --editable '.[local]'
	@touch $@

# llama.cpp's own server, from conda-forge if the machine has micromamba and no llama-server.
.venv/.server: | .venv/.base
	if ! command -v "$${LLAMA_SERVER:-llama-server}" && command -v micromamba; then \
		micromamba create --quiet --yes --prefix "$(CURDIR)/.venv/llama.cpp" \
			--channel conda-forge 'llama.cpp=*=cpu*' && touch $@; \
	fi
