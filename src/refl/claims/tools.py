"""Names of tools, which people type in lower case, and the subcommands that many share."""

import re

from refl.claims.words import stem

TOOLS = frozenset(
    stem(name)
    for name in """airflow alembic ansible apache argocd axios babel bazel bigquery biome bitbucket
    buildkite caddy celery circleci clang clickhouse cloudflare cmake conda confluence cypress
    dagster dask datadog dbt deno django docker duckdb dynamodb elasticsearch emacs esbuild eslint
    fastapi figma firebase flask flutter gatling gcc github gitlab gradle grafana graphql grpc
    gunicorn haproxy helm heroku jenkins jest jira jupyter kafka keras kibana kotlin kubernetes
    laravel lodash mariadb matplotlib maven memcached mlflow mocha mongodb mypy mysql netlify nginx
    npm numpy pagerduty pandas pip pipenv playwright pnpm podman polars postgres prisma prometheus
    pulumi pydantic pylint pyright pytest pytorch rabbitmq redis redux rspec ruff selenium sentry
    skype snowflake splunk sqlalchemy sqlite svelte tailwind telegram tensorflow terraform tox
    traefik trello twilio unittest uvicorn vercel vim vite vitest vue wandb webpack whatsapp yarn
    zod zotero zsh""".split()  # noqa: SIM905
)
_PROGRAMS = (
    "git|make|npm|pnpm|yarn|pip|uv|poetry|cargo|go|mvn|gradle|docker|compose|kubectl|helm|terraform"
    "|alembic|flutter|pub|bundle|rails|dotnet|brew|apt|systemctl|dbt"
)
_SUBCOMMANDS = (
    "add|apply|build|check|ci|clean|clone|commit|delete|deploy|destroy|dev|down|downgrade|exec"
    "|fetch|fmt|get|init|install|lint|lock|merge|migrate|plan|pull|push|rebase|reload|remove|reset"
    "|restart|restore|revert|run|start|stash|stop|switch|sync|test|up|update|upgrade|verify|vet"
)
COMMAND = re.compile(rf"\b({_PROGRAMS}) ({_SUBCOMMANDS})\b")
CODE = re.compile(r"`([^`]+)`")
