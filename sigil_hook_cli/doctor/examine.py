"""Examines each place where a host is told to run us, as that host would run it."""

from collections.abc import Iterator
from pathlib import Path

from sigil_hook_cli import wire
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.core.locations import home_folder
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.doctor.as_hook import as_hook
from sigil_hook_cli.doctor.own import check_own
from sigil_hook_cli.doctor.trial import try_out
from sigil_hook_cli.registration.finding import Finding
from sigil_hook_cli.registration.installer import Installer, Registered
from sigil_hook_cli.settings.load import load_settings

_MEND_SETTINGS = "Mend that file, or move it away and run `sigil-hook init`."


def examine(hosts: list[Installer], given: Invocation) -> Iterator[Finding]:
    try:
        home_folder()
    except Denial as denial:
        yield Finding.failure("There is no home folder, so every call is denied.", denial.message)
        return
    surveys = [(host, *survey(host)) for host in hosts]
    in_use = [found for found in surveys if found[1]]
    for host, registrations, findings in in_use:
        yield host.version_finding()
        yield from findings
        yield from host.complaints()
        if len(registrations) > 1:
            problem = f"{host.title} has {len(registrations)} entries, so calls may count twice."
            yield Finding.warning(problem, "Keep one of them.")
        for registered in registrations:
            yield from _examine_one(host, registered, given)
    if not in_use:
        yield from (finding for _, _, findings in surveys for finding in findings)
        fix = f"Run `sigil-hook install {hosts[0].name}`."
        yield Finding.failure("No host is set to run sigil-hook.", fix)
    configs = {wire.flag_value(each.flags, "--config") for found in in_use for each in found[1]}
    if not in_use or wire.flag_value(given.arguments, "--config") not in (None, *configs):
        try:
            yield from check_own(load_settings(given), given.env)
        except Denial as denial:
            yield Finding.failure(denial.message, _MEND_SETTINGS)


def survey(host: Installer) -> tuple[list[Registered], list[Finding]]:
    registrations: list[Registered] = []
    findings: list[Finding] = []
    documents = []
    fix = f"Until it is mended or restored, {host.title} goes on without its hooks."
    for path in host.files_to_check():
        try:
            document = host.open(path)
            registrations += host.registered_in(document)
            documents.append(document)
            findings += host.switched_off_by(document)
        except Denial as denial:
            findings.append(Finding.failure(denial.message, fix))
    try:
        registrations += host.other_registrations()
    except Denial as denial:
        findings.append(Finding.failure(denial.message, fix))
    return registrations, [*findings, *host.switched_off(documents, registrations)]


def _examine_one(host: Installer, registered: Registered, given: Invocation) -> Iterator[Finding]:
    yield Finding.ok(f"Registered for {host.title} in {registered.source}.")
    yield from registered.findings
    if not registered.command:  # its flags are as little to be trusted as its command
        fix = f"Remove it, and register the hook with `sigil-hook install {host.name}`."
        yield Finding.failure(
            "That entry is not one that `install` made, so it was not tried.", fix
        )
        return
    try:
        started = as_hook(host, registered, given, Path(given.cwd), {})
        settings = load_settings(started)
    except Denial as denial:
        yield Finding.failure(denial.message, _MEND_SETTINGS)
        return
    yield from check_own(settings, started.env)
    yield from try_out(registered._replace(env=started.env), settings, host.name)
