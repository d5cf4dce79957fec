"""`appliance doctor`."""

import logging
import os
from pathlib import Path

import click

from appliance.cli._config import config_option

_COLOURS = {"ok": "green", "note": "yellow", "FAIL": "red"}


@click.command()
@config_option
def command(config_path: Path) -> None:
    """Check config, model, cameras, boards and broker, and say how to mend what fails.

    It moves nothing, and may be run while the daemon runs.
    """
    from appliance.config import file as config
    from appliance.daemon.doctor import examine

    if config_path.absolute() == config.INSTALLED:
        _become_the_service(config_path.parent)
    logging.getLogger("appliance").addHandler(logging.NullHandler())  # the findings say it all
    failed = False
    for finding in examine(config_path.absolute()):
        verdict = click.style(f"{finding.verdict:4}", fg=_COLOURS[finding.verdict])
        click.echo(f"{verdict}  {finding.subject}: {finding.text}")
        failed |= finding.verdict == "FAIL"
    raise SystemExit(failed)


def _become_the_service(folder: Path) -> None:
    """Root may open anything; what counts is whether the service may."""
    import pwd

    if not os.access(folder, os.R_OK):
        raise click.ClickException(f"cannot read {folder}; run it with sudo, or give --config")
    os.environ.setdefault("CACHE_DIRECTORY", f"/var/cache/{folder.name}")
    if os.geteuid() == 0:
        user = pwd.getpwuid(folder.stat().st_uid)
        os.initgroups(user.pw_name, user.pw_gid)
        os.setgid(user.pw_gid)
        os.setuid(user.pw_uid)
        os.chdir(folder)
