"""Commands that destroy what lives outside the repository. A person is asked first.

For each rule: programs, and the arguments that make them destructive. In a pattern,

- plain terms are the first operands, in order. Options, and a word that may be an
  option's value, can stand between them;
- a term that starts with `-` is an option, anywhere;
- `...` stands for any operands, `a|b` for either, and `*` for any letters;
- after `!` come words that make the command harmless.

`SQL` instead reads the statements in the program's arguments and input.
"""

SQL = "SQL"

_DATABASE_TASKS = (
    "... db:drop|db:drop:*|db:reset|db:reset:*|db:purge|db:purge:*|db:truncate_all"
    "|db:schema:load|db:structure:load|db:migrate:reset|db:seed:replant|db:wipe"
    "|db:migrate:undo:all|schema:drop|schema:fresh|migration:fresh"
    "|migrate:fresh|migrate:reset|migrate:refresh|ecto.drop|ecto.reset"
    "|doctrine:database:drop|doctrine:schema:drop"
)
_TASK_RUNNERS = (
    *("rails", "rake", "mix", "artisan", "sail", "console", "ace", "typeorm"),
    *("sequelize", "sequelize-cli", "mikro-orm", "npm", "pnpm", "yarn", "bun"),
)
_SQL_CLIENTS = (
    *("psql", "pgcli", "mysql", "mariadb", "mycli", "sqlite3", "duckdb", "sqlcmd"),
    *("clickhouse", "clickhouse-client", "cockroach", "cqlsh", "sqlplus", "snowsql"),
    *("mongo", "mongosh", "usql"),
)
_COMPOSE = ("down -v|--volumes|--volume", "rm -v|--volumes")
_CONTAINERS = (
    "volume rm|remove|prune",
    "system prune --volumes",
    "system reset",
    "rm -v|--volumes",
    "container rm -v|--volumes",
    *(f"compose {pattern}" for pattern in _COMPOSE),
)
_TERRAFORM = (
    "destroy",
    "apply -auto-approve|--auto-approve|-destroy",
    "run-all|run destroy",
    "run-all|run apply -auto-approve|--non-interactive|--terragrunt-non-interactive",
    "state rm",
    "workspace delete",
)
_KUBECTL = (
    "delete ! pod|pods|po|pod/*|pods/*|po/*|job|jobs|job/*",
    "delete --all|-A|--all-namespaces",
    "drain",
    "apply --prune",
    "replace --force",
)

SERVICES: dict[str, dict[str, tuple[str, ...]]] = {
    "wipe-database": {
        **dict.fromkeys(_TASK_RUNNERS, (_DATABASE_TASKS,)),
        **dict.fromkeys(_SQL_CLIENTS, (SQL,)),
        **dict.fromkeys(
            ("manage.py", "django-admin", "django"),
            ("flush|reset_db|reset_schema", "migrate ... zero"),
        ),
        **dict.fromkeys(("redis-cli", "valkey-cli"), ("flushall|flushdb",)),
        **dict.fromkeys(("sqlx", "diesel"), ("database|db drop|reset",)),
        **dict.fromkeys(
            ("make", "just", "task"),
            ("... db-reset|db-drop|db:reset|db:drop|reset-db|drop-db",),
        ),
        "prisma": (
            "migrate reset",
            "db push --force-reset|--accept-data-loss",
            SQL,
        ),
        "drizzle-kit": ("push|push:* --force",),
        "supabase": ("db reset", "stop --no-backup"),
        "dropdb": ("*",),
        "pg_dropcluster": ("*",),
        "pg_restore": ("-c|--clean -d|--dbname",),
        "mysqladmin": ("drop",),
        "mongorestore": ("--drop",),
        "alembic": ("downgrade base",),
        "flask": ("db downgrade base",),
        "knex": ("migrate:rollback --all",),
        "flyway": ("... clean",),
        "liquibase": ("dropall|drop-all",),
        "dbmate": ("drop",),
        "migrate": ("drop", "down -all"),
        "goose": ("... reset",),
        "atlas": ("schema clean",),
        "dotnet": ("ef database drop",),
        "wp": ("db reset|drop|clean",),
        "heroku": ("pg:reset",),
        "turso": ("db destroy", SQL),
        "wrangler": ("d1 delete", SQL),
        "pscale": ("database|branch delete",),
        "neonctl": ("projects|databases|branches delete",),
        "firebase": ("firestore:delete|database:remove|firestore:databases:delete",),
        "bq": ("rm", SQL),
    },
    "destroy-cloud": {
        **dict.fromkeys(("terraform", "tofu", "terragrunt"), _TERRAFORM),
        **dict.fromkeys(("cdk", "aws-cdk", "cdktf"), ("destroy",)),
        **dict.fromkeys(("serverless", "sls", "sst"), ("remove",)),
        **dict.fromkeys(("fly", "flyctl"), ("destroy", "* destroy|delete")),
        **dict.fromkeys(
            ("doctl", "hcloud", "linode-cli", "scw", "oci", "openstack"),
            ("... delete|terminate ! config|context",),
        ),
        "pulumi": ("destroy|down", "up|update -y|--yes|-f|--skip-preview", "stack rm"),
        "aws": (
            "s3 rb",
            "s3 rm --recursive",
            "s3 sync --delete",
            "* delete-*|terminate-*|batch-delete-*|purge-*|schedule-key-deletion"
            " ! s3|delete-message|delete-message-batch|delete-tags",
        ),
        "gcloud": (
            "... delete|destroy ! config|ssh",
            "storage rm -r|-R|--recursive",
            "storage rsync --delete-unmatched-destination-objects",
        ),
        "gsutil": ("rb", "rm -r|-R", "rsync -d"),
        "az": ("... delete|delete-batch|purge",),
        "azd": ("down",),
        "sam": ("delete",),
        "amplify": ("delete",),
        "rclone": ("purge|delete",),
        "heroku": ("destroy|apps:destroy|apps:delete|addons:destroy",),
        "wrangler": ("delete", "r2|kv|pages bucket|namespace|project delete"),
        "vercel": ("remove|rm", "project rm|remove"),
        "netlify": ("sites:delete",),
        "railway": ("delete", "volume|environment delete"),
        "supabase": ("projects delete",),
        "gh": ("repo delete",),
        "glab": ("repo delete",),
    },
    "destroy-cluster": {
        **dict.fromkeys(("kubectl", "oc"), _KUBECTL),
        "helm": ("uninstall|delete|del|un",),
        "helmfile": ("destroy|delete",),
        "eksctl": ("delete",),
        "kops": ("delete",),
        "kind": ("delete",),
        "minikube": ("delete",),
        "k3d": ("cluster delete",),
        "kubeadm": ("reset",),
        "argocd": ("app delete",),
        "flux": ("uninstall|delete",),
    },
    "delete-volumes": {
        **dict.fromkeys(("docker", "podman", "nerdctl"), _CONTAINERS),
        **dict.fromkeys(("docker-compose", "podman-compose", "sail"), _COMPOSE),
        "colima": ("delete",),
    },
    # These protect the gates, so the policy cannot switch them off. Calls of the hosts'
    # APIs are in code_host.py.
    "code-host": {
        "gh": (
            "pr merge --admin",
            "pr review -a|--approve",
            "workflow disable",
            "repo edit --default-branch",
            "repo sync --force",
        ),
        "glab": ("mr approve",),
    },
}
SERVICE_PROGRAMS = {program for programs in SERVICES.values() for program in programs}
