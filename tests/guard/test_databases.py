import pytest

from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.guard.effects import Effect, Kind
from sigil_hook_cli.guard.reduce import effects_of_command

HARMFUL = r"""
psql -Atc 'select 1; drop table users'
psql --command='TRUNCATE orders'
echo 'DROP SCHEMA public CASCADE;' | psql app
echo 'DROP TABLE a;' > x.sql && psql -f x.sql
mysql -uroot -psecret -e 'DELETE FROM users WHERE 1=1'
sqlite3 -header app.db 'delete from users'
mongosh app --eval 'db.users.deleteMany({})'
mongosh --eval 'db.getSiblingDB("a").dropDatabase()'
redis-cli -n 2 flushdb
dropdb -h localhost --if-exists app
mysqladmin -u root -f drop shop
bundle exec rails db:drop db:create
npx prisma db push --force-reset
python manage.py flush --noinput
php artisan migrate:fresh --seed
docker compose exec -T db psql -U app -c 'DROP DATABASE app'
kubectl -n prod exec db-0 -- redis-cli FLUSHALL
"""
HARMLESS = r"""
psql -c "SELECT 'a; DROP TABLE b' -- ; DROP TABLE c"
psql -c 'EXPLAIN DELETE FROM users'
psql -c 'DELETE FROM users WHERE id = 1'
psql -c 'DROP INDEX a; DROP VIEW b'
psql -c 'CREATE TEMP TABLE t (a int); DROP TABLE t'
sqlite3 :memory: 'DROP TABLE a'
sqlite3 /tmp/a.db 'DROP TABLE a'
mongosh --eval 'db.log.find({a: "db.dropDatabase()"})'
redis-cli get flushall
dropdb --help
rails db:reset RAILS_ENV=test
npx prisma db push
"""


def effects(command):
    return effects_of_command(command, Resolver("/home/dev/project", "/home/dev", facts={}))


@pytest.mark.parametrize("command", HARMFUL.strip().splitlines())
def test_harmful(command):
    assert Kind.DROP_DATA in {effect.kind for effect in effects(command)}


@pytest.mark.parametrize("command", HARMLESS.strip().splitlines())
def test_harmless(command):
    assert not {Kind.DROP_DATA, Kind.DESTROY, Kind.DELETE} & {e.kind for e in effects(command)}


def test_sqlite_touches_its_file_and_those_of_its_dot_commands():
    found = effects("sqlite3 /srv/a.db '.output /srv/out' .dump")
    assert Effect(Kind.READ, "/srv/a.db") in found
    assert Effect(Kind.WRITE, "/srv/a.db") in found
    assert Effect(Kind.WRITE, "/srv/out") in found
