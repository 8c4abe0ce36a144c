import pytest

from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.guard.effects import Effect, Kind
from sigil_hook_cli.guard.reduce import effects_of_command

HARMFUL = r"""
terraform -chdir=infra destroy
tofu apply -auto-approve -destroy
terragrunt run-all destroy
pulumi -C infra destroy --yes
kubectl --context prod delete ns shop
kubectl delete deploy/web
kubectl delete pods --all
kubectl delete -f k8s/
helm -n prod uninstall web
aws --profile prod s3 rm --recursive s3://bucket
aws s3 sync . s3://bucket --delete
aws ec2 --region eu-west-1 terminate-instances --instance-ids i-1
gcloud --project p sql instances delete main
gsutil -m rm -r gs://bucket
az group delete -n prod --yes
heroku apps:destroy shop
rclone purge remote:backups
docker volume prune -f
docker system prune -af --volumes
"""
HARMLESS = r"""
terraform plan -destroy
terraform destroy -help
terraform output destroy
kubectl delete pod web-1 -n deploy
kubectl delete ns shop --dry-run=client
kubectl auth can-i delete namespaces
aws s3 rm s3://bucket/a.txt
aws s3 rm s3://bucket --recursive --dryrun
aws sqs delete-message --queue-url q
gcloud config configurations delete old
docker compose down -v
docker system prune -f
docker run --rm app rm -rf /var/cache
"""


def effects(command):
    return effects_of_command(command, Resolver("/home/dev/project", "/home/dev", facts={}))


@pytest.mark.parametrize("command", HARMFUL.strip().splitlines())
def test_harmful(command):
    assert Kind.DESTROY in {effect.kind for effect in effects(command)}


@pytest.mark.parametrize("command", HARMLESS.strip().splitlines())
def test_harmless(command):
    assert not {Kind.DROP_DATA, Kind.DESTROY, Kind.DELETE} & {e.kind for e in effects(command)}


@pytest.mark.parametrize("command", ["aws s3 cp /srv/a s3://b", "gsutil cp /srv/a gs://b"])
def test_an_upload_reads_the_local_side(command):
    assert Effect(Kind.READ, "/srv/a") in effects(command)


@pytest.mark.parametrize("command", ["docker cp web:/a /srv/a", "kubectl cp web:/a /srv/a"])
def test_a_copy_from_a_container_writes_the_local_side(command):
    assert Effect(Kind.WRITE, "/srv/a") in effects(command)
