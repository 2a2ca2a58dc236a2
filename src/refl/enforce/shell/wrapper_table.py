"""The programs that run another one, and how to find it among their arguments."""

from typing import NamedTuple


class Wrapper(NamedTuple):
    valued: str = ""  # its options that take a value
    idle: str = ""  # those with which it runs nothing
    folder: str = ""  # those that name the folder to run in
    skips: int = 0  # its own arguments, before the program
    is_runner: bool = False  # it chooses the environment or the version


_NODE = Wrapper("-p --package -w --workspace -F --filter -c --call", is_runner=True)
_UV = Wrapper(
    "--with -w --with-requirements --with-editable --from -p --python --project --package --extra "
    "--group --only-group --no-group --env-file --index --index-url --config-file --cache-dir",
    folder="--directory",
    is_runner=True,
)
_RUNNER = Wrapper("-n --name -p --prefix -e --environment --spec", is_runner=True)
WRAPPERS = {
    "sudo": Wrapper("-u --user -g --group -h -p -C -R -T -U", "-l -v -e", "-D --chdir"),
    "doas": Wrapper("-u -C"),
    "env": Wrapper("-u --unset -S", folder="-C --chdir"),
    "time": Wrapper("-f --format -o --output"),
    "timeout": Wrapper("-s --signal -k --kill-after", skips=1),
    "gtimeout": Wrapper("-s --signal -k --kill-after", skips=1),
    "nice": Wrapper("-n --adjustment"),
    "ionice": Wrapper("-c -n", "-p"),
    "stdbuf": Wrapper("-i -o -e"),
    "flock": Wrapper("-w --timeout -E", skips=1),
    "taskset": Wrapper(idle="-p", skips=1),
    "watch": Wrapper("-n --interval"),
    "xargs": Wrapper("-a -d -E -I -J -L -n -P -s --max-args --max-procs --delimiter --arg-file"),
    "command": Wrapper(idle="-v -V"),
    "exec": Wrapper("-a"),
    "dotenv": Wrapper("-e -f -v"),
    "xvfb-run": Wrapper("-n -s --server-args"),
    **dict.fromkeys(("builtin", "nohup", "setsid", "caffeinate", "cross-env"), Wrapper()),
    **dict.fromkeys(("npx", "bunx", "pnpx", "corepack", "npm exec", "bun x"), _NODE),
    **dict.fromkeys(("pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx"), _NODE),
    **dict.fromkeys(("uv run", "uvx"), _UV),
    **dict.fromkeys(
        ("poetry run", "pipenv run", "pdm run", "hatch run", "rye run", "mise exec"), _RUNNER
    ),
    **dict.fromkeys(("pipx run", "pixi run", "conda run", "mamba run", "bundle exec"), _RUNNER),
}
# Options that may stand between such a program and its `run` or `exec`.
BEFORE_SUBCOMMAND = Wrapper("-F --filter --project --prefix -P", folder="-C --dir --directory")
TWO_WORDS = {name.split()[0] for name in WRAPPERS if " " in name}
# `yarn jest` runs jest. Any other word there may be a script of the project's.
NODE_TOOLS = (
    "biome",
    "eslint",
    "jest",
    "playwright",
    "prettier",
    "prisma",
    "tsc",
    "tsx",
    "vitest",
)
TAKES_SCRIPT = {"su": "-c", "env": "-S", "npx": "-c"}
SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")
