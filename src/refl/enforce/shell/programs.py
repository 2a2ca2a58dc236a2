"""What common programs' arguments mean. A program that is not here is read by the usual customs.

An option is its spellings joined by `/`, with `=` at the end if it takes a value.
"""

_NODE = (
    "--global/-g --save-dev/-D/--dev --save-exact/-E/--exact --prefix= --registry= --tag= "
    "--cache= --loglevel= --omit= --otp= --access="
)
_CLUSTER = "--namespace/-n= --kubeconfig= --output/-o= --selector/-l= "
_COMPOSE = "--file/-f= --project-name/-p= --project-directory= --volumes/-v --detach/-d"
_SEARCH = (
    "--regexp/-e= --file/-f= --max-count/-m= -A= -B= -C= --include= --exclude= --exclude-dir= "
    "--ignore-case/-i"
)
_MESSAGE = "--message/-m= --file/-F= "

# For any program. Values that are seldom optional, so that they are not taken for subcommands.
COMMON = (
    "--config= --config-file= --context= --cwd= --dir= --directory= --env-file= --filter= "
    "--log-level= --message= --profile= --project= --region= --title= --body="
)

# By program, or by program and subcommand. A program's own options hold after the subcommand too,
# except for those in OWN_OPTIONS_FIRST.
OPTIONS = {
    "git": "-C= -c= --git-dir= --work-tree= --namespace=",
    "git add": "--all/-A --force/-f --update/-u --patch/-p --dry-run/-n --interactive/-i",
    "git branch": "--delete/-d --force/-f --move/-m --set-upstream-to/-u= --contains=",
    "git checkout": "--force/-f -b= -B=",
    "git cherry-pick": "--no-commit/-n --mainline/-m= --strategy-option/-X=",
    "git clean": "--force/-f --dry-run/-n --exclude/-e=",
    "git clone": "--branch/-b= --depth=",
    "git commit": _MESSAGE + "--all/-a --no-verify/-n --signoff/-s --gpg-sign/-S -C= -c= "
    "--author= --date= --fixup= --squash= --trailer= --template/-t=",
    "git grep": _SEARCH,
    "git log": "--grep= --author= --since= --until= -S= -G= --max-count/-n=",
    "git merge": _MESSAGE + "--strategy/-s= --strategy-option/-X=",
    "git pull": "--rebase/-r --strategy-option/-X=",
    "git push": "--force/-f --delete/-d --dry-run/-n --set-upstream/-u --push-option/-o= --repo=",
    "git rebase": "--interactive/-i --exec/-x= --onto= --strategy-option/-X=",
    "git restore": "--staged/-S --worktree/-W --source/-s=",
    "git rm": "--force/-f --dry-run/-n",
    "git stash": "--message/-m= --include-untracked/-u",
    "git switch": "--force/-f --create/-c= -C=",
    "git tag": _MESSAGE + "--delete/-d --force/-f --annotate/-a --list/-l --sign/-s",
    "gh": "--repo/-R= --title/-t= --body/-b= --body-file/-F= --base/-B= --head/-H= --label/-l= "
    "--method/-X= --jq/-q= --json= --search/-S= --notes/-n=",
    "npm": _NODE + " --force/-f --workspace/-w=",
    "pnpm": _NODE + " --filter/-F= --dir/-C= --recursive/-r --workspace-root/-w",
    "yarn": _NODE,
    "bun": _NODE,
    "pip": "--requirement/-r= --editable/-e= --constraint/-c= --upgrade/-U --index-url/-i= "
    "--target/-t= --python= --proxy= --cache-dir= --timeout=",
    "uv": "--python/-p= --with= --group= --extra= --package= --cache-dir= --requirement/-r=",
    "poetry": "--directory/-C= --project/-P= --group/-G=",
    "python": "-m= -c= -W= -X=",
    "node": "--eval/-e= --print/-p= --require/-r=",
    "pytest": "-k= -m= -p= -c= -o= --numprocesses/-n= --exitfirst/-x --verbose/-v --quiet/-q "
    "--tb= --maxfail= --ignore= --deselect= --timeout=",
    "jest": "--updateSnapshot/-u --testNamePattern/-t=",
    "vitest": "--update/-u --testNamePattern/-t=",
    "cargo": "--package/-p= --manifest-path= --features/-F= --target= --release/-r -Z= --bin=",
    "go": "-C= -run= -tags= -o= -count= -timeout=",
    "make": "--directory/-C= --file/-f= --dry-run/-n/--just-print --always-make/-B",
    "docker": "--host/-H= --context/-c= --log-level/-l=",
    "docker build": "--tag/-t= --file/-f= --build-arg= --target= --platform=",
    "docker compose": _COMPOSE,
    "docker-compose": _COMPOSE,
    "docker run": "--env/-e= --volume/-v= --publish/-p= --workdir/-w= --user/-u= --name= "
    "--network/--net= --detach/-d",
    "docker rm": "--force/-f --volumes/-v",
    "docker system": "--force/-f --all/-a",
    "kubectl": _CLUSTER + "--filename/-f= --container/-c= --all-namespaces/-A --cluster=",
    "helm": _CLUSTER + "--kube-context= --values/-f= --set=",
    "aws": "--output= --endpoint-url= --query=",
    "apt": "--yes/-y/--assume-yes -o= -t=",
    "apt-get": "--yes/-y/--assume-yes -o= -t=",
    "curl": "--insecure/-k --request/-X= --header/-H= --data/-d= --output/-o= --user/-u= "
    "--data-raw= --form/-F= --write-out/-w= --user-agent/-A= --max-time/-m=",
    "wget": "--output-document/-O=",
    "psql": "--command/-c= --host/-h= --dbname/-d= --username/-U= --file/-f= --port/-p=",
    "grep": _SEARCH + " --recursive/-r/-R",
    "rg": _SEARCH + " --glob/-g= --type/-t=",
    "find": "-name= -iname= -path= -type= -regex=",
    "sed": "--in-place/-i --expression/-e= --file/-f=",
    "perl": "-e/-E= -M= -I=",
    "awk": "--include/-i= -F= -v= -f=",
    "rm": "--recursive/-r/-R --force/-f",
    "cp": "--recursive/-r/-R --force/-f --target-directory/-t=",
    "mv": "--force/-f --target-directory/-t=",
    "ln": "--symbolic/-s --force/-f --target-directory/-t=",
    "install": "--mode/-m= --owner/-o= --group/-g= --target-directory/-t=",
    "rsync": "--rsh/-e= --exclude= --include= --dry-run/-n",
    "chmod": "--recursive/-R",
    "chown": "--recursive/-R",
    "patch": "--input/-i= --directory/-d= --strip/-p= --output/-o=",
    "tee": "--append/-a",
    "touch": "--reference/-r= --date/-d= -t=",
    "truncate": "--size/-s= --reference/-r=",
    "kill": "-9/-KILL/-SIGKILL",
    "pkill": "-9/-KILL/-SIGKILL",
}
OWN_OPTIONS_FIRST = ("git", "docker")

# `-name` is one option there, not four.
NO_CLUSTERS = ("find", "go", "java", "terraform", "tofu", "kill", "pkill", "mvn", "xcodebuild")

# They run each task that is named, in turn.
TASK_RUNNERS = ("make", "gradle", "gradlew", "mvn", "mvnw", "rake", "xcodebuild")

# Their arguments are a list, in which the first is nothing special.
NO_SUBCOMMAND = (
    *TASK_RUNNERS,
    "pytest",
    *("rm", "cp", "mv", "cat", "chmod", "chown", "touch", "curl", "wget", "head", "tail", "less"),
)

# After these, the next word is a subcommand too.
GROUPS = {
    "git": ("stash", "remote", "worktree", "submodule"),
    "docker": ("compose", "system", "volume", "image", "container"),
    "gh": ("pr", "issue", "repo", "release", "workflow"),
    "npm": ("run",),
    "uv": ("pip", "tool"),
}

# Their arguments are only text, so a pattern for any program leaves them alone.
ONLY_TEXT = ("echo", "printf", "grep", "rg")

SUBCOMMANDS = {
    "npm": {"i": "install", "add": "install", "t": "test", "run-script": "run"}
    | dict.fromkeys(("rm", "remove", "un"), "uninstall"),
    "pnpm": {"i": "install", "t": "test", "rm": "remove", "uninstall": "remove", "up": "update"},
    "bun": {"i": "install", "a": "add", "rm": "remove"},
    "cargo": {"b": "build", "c": "check", "t": "test", "r": "run"},
}

# `pnpm run lint` is `pnpm lint`. With npm, that holds for a few names only.
RUN_IS_OPTIONAL = {
    **dict.fromkeys(("pnpm", "yarn", "bun")),
    "npm": ("test", "start", "stop", "restart"),
}
# But `bun test` is bun's own test runner, and `bun run test` the project's script.
BUILT_IN = {"bun": ("test", "build", "install", "add", "remove", "update", "publish", "init", "x")}

# Elsewhere `-v` means verbose.
V_IS_VERSION = ("npm", "npx", "pnpm", "yarn", "bun", "node", "git", "docker", "make", "ruby", "php")
