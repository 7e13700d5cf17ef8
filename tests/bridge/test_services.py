"""Databases, clouds, volumes and the code host. Commands are data: none is run."""

from gates.clients.explaining import session_in
from gates.guard.actions import Run
from gates.guard.answer import Question, Refusal
from gates.guard.command_rules.services_table import SERVICES
from gates.guard.judge import judge
from gates.guard.reasons import PROTECT_DATA, PROTECT_THE_GATES
from tests.bridge.scene import answer, wrong_answers
from tests.world import FEATURE, POLICY

EXPECTED = {
    "wipe-database": """
        psql -h db -U app shop -c 'drop table orders cascade'
        psql --command='TRUNCATE orders'
        psql <<'E'¶-- start again¶BEGIN;¶DROP SCHEMA public CASCADE;¶E
        echo 'DELETE FROM users;' | mysql shop
        mysql -e "SET foreign_key_checks=0; DROP DATABASE shop"
        echo 'drop table a' > wipe.sql && psql -f wipe.sql
        sqlite3 data/app.db 'delete from users where 1=1'
        mongosh shop --eval 'db.dropDatabase()'
        mongosh --eval 'db.users.deleteMany({})'
        redis-cli -h cache -n 1 FLUSHALL
        dropdb -h db --if-exists shop
        docker compose exec -T db psql -U app -c 'DROP DATABASE shop'
        ssh db.example.com 'dropdb shop'
        ssh db.example.com <<'E'¶sudo -u postgres dropdb shop¶E
        kubectl exec db-0 -- sh -c 'psql -c "DROP DATABASE shop"'
        doppler run -- pnpm prisma migrate reset --force
        npx prisma@latest migrate reset
        bunx drizzle-kit push --force
        npx supabase db reset --linked
        bundle exec rake db:drop db:create
        RAILS_ENV=production bin/rails db:schema:load
        npm run db:reset
        php artisan migrate:fresh --seed
        python manage.py flush --noinput
        uv run ./manage.py migrate shop zero
        alembic -c alembic.ini downgrade base
        mix ecto.reset
        dotnet ef database drop -f
        heroku pg:reset DATABASE --confirm shop
    """,
    "destroy-cloud": """
        terraform -chdir=infra destroy
        terraform apply -destroy
        tofu apply --auto-approve -var x=1
        terragrunt run-all destroy
        aws-vault exec prod -- terraform destroy
        pulumi destroy --yes
        npx cdk destroy --all
        aws --profile prod --region eu-west-1 rds delete-db-instance --db-instance x
        aws ec2 terminate-instances --instance-ids i-1
        aws s3 rm s3://uploads --recursive
        gcloud --project shop sql instances delete main
        gsutil -m rm -r gs://uploads
        az group delete -n shop --yes
        fly apps destroy shop
        gh repo delete acme/app --yes
        gh api -X DELETE repos/acme/app
    """,
    "destroy-cluster": """
        kubectl delete ns shop
        kubectl -n shop delete pvc data-0
        kubectl --context=prod delete -f k8s/
        kubectl delete pods --all
        helm uninstall shop
        kind delete cluster
    """,
    "delete-volumes": """
        docker volume rm shop_data
        docker volume ls -q | xargs docker volume rm
        docker volume prune -af
        docker compose -f dev.yml --profile db down --remove-orphans --volumes
        docker-compose down -v
        podman system reset
    """,
    "code-host": """
        gh pr merge --admin
        gh -R acme/app pr review 12 --approve -b fine
        gh pr review -a
        gh workflow disable gates.yml
        glab mr approve 12
        gh api --method=PUT /repos/acme/app/contents/src/app.py -f content=eA==
        gh api repos/{owner}/{repo}/merges -f base=main -f head=topic
        gh api -XDELETE "repos/$REPO/rulesets/7"
        gh api "repos/$OWNER/$NAME/pulls/12/reviews" -f event=APPROVE
        echo '{"event":"APPROVE"}' | gh api repos/a/b/pulls/1/reviews --input -
        gh api -X DELETE repos/a/b/branches/release/1/protection/enforce_admins
        gh api repos/a/b/statuses/abc -f state=success -f context=gates
        gh api graphql -f query='mutation { mergePullRequest(input: {}) { x } }'
        curl -X PUT -u "me:$T" https://api.github.com/repos/a/b/pulls/1/merge
        curl --request DELETE "$HOST/api/v4/projects/7/protected_branches/main"
        curl -d @body.json "$GITHUB_API_URL/repos/a/b/git/refs"
    """,
    "pass": """
        psql -c "select 'drop table x'; delete from jobs where done"
        psql -c 'select truncate(price, 2) from t' -c 'alter table t drop column c'
        psql -c '-- drop table x'; pg_dump shop > dump.sql; createdb shop
        sqlite3 /tmp/try.db 'drop table t'; sqlite3 :memory: 'drop table t'
        redis-cli get flushall; mongosh --eval 'db.a.deleteMany({old: true})'
        echo dropdb shop; grep -rn 'DROP TABLE' db; man dropdb; which dropdb psql
        ssh host 'echo dropdb shop; rm -rf /srv/old'
        git log --grep 'terraform destroy'; cat docs/terraform destroy
        npx prisma db push; npx prisma migrate deploy; npx prisma migrate reset --help
        bin/rails db:migrate db:seed; RAILS_ENV=test bin/rails db:reset
        python manage.py migrate; alembic downgrade -1; npm run db:migrate
        terraform plan -destroy; terraform apply; terraform destroy -help
        aws s3 ls; aws s3 cp delete-me.txt s3://b; aws s3 rm s3://b/one.txt
        aws s3 rm s3://b --recursive --dryrun; aws ec2 terminate-instances help
        gcloud compute instances list; gcloud config configurations delete old
        kubectl delete pod web-1; kubectl delete ns x --dry-run=client
        kubectl auth can-i delete pods; kubectl apply -f k8s/; helm upgrade -i a b
        docker system prune -af; docker rm -f web; docker volume ls
        docker run --rm -v "$PWD:/src" alpine rm -v x; docker compose up -V
        gh pr merge 12 --squash; gh pr review 12 --comment -b 'use --admin'
        gh pr review 12 --request-changes -b no; gh issue create -t dropdb -b x
        gh api repos/a/b/contents/README.md; gh api repos/a/b/branches/main/protection
        gh api -X GET repos/a/b/contents/x -f ref=main
        gh api repos/a/b/issues/1/comments -f body='see repos/a/b/merges'
        gh api repos/a/b/pulls/1/reviews -f event=COMMENT; gh api repos/a/b/pulls -f x=y
        gh api graphql -f query='{ repository { branchProtectionRules { x } } }'
        curl https://api.github.com/repos/a/b/git/refs
        curl -X PUT https://example.com/repos/a/b/contents/x
    """,
}


def test_commands(blank):
    assert wrong_answers(blank, EXPECTED) == []


def test_each_rule_of_the_table_asks():
    rules = PROTECT_THE_GATES | PROTECT_DATA
    assert all(rules[rule].asks for rule in SERVICES)


def test_one_question_names_every_rule_and_a_refusal_comes_first(solo):
    session = session_in(str(solo.path))
    asked = judge([Run("dropdb shop; GATES_BYPASS=outage git push")], session)
    assert isinstance(asked, Question)
    assert "dropdb shop" in asked.reason and "GATES_BYPASS" in asked.reason
    assert answer(solo, "dropdb shop; git push -f") == "force-push"
    solo.stage(FEATURE)
    assert answer(solo, "git commit -m x; dropdb shop") == "review-gate"


def test_where_nobody_can_be_asked_it_is_refused(blank):
    refused = judge([Run("dropdb shop")], session_in(str(blank.path), "codex"))
    assert isinstance(refused, Refusal)
    assert "[wipe-database]" in refused.reason and "cannot ask" in refused.reason


def test_the_policy_switches_off_all_but_the_code_host(solo):
    off = '[guard]\noff = ["delete-volumes", "code-host", "bypass"]\n'
    solo.commit({".gates/policy.toml": POLICY + off})
    expected = {
        "pass": "docker compose down -v",
        "wipe-database": "dropdb shop",
        "code-host": "gh pr merge --admin",
        "bypass": "GATES_BYPASS=outage git push",
    }
    assert wrong_answers(solo, expected) == []
