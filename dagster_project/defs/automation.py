"""What starts a refresh with nobody there: the schedule, and the sensor on the study's files."""

import os
import time
from contextlib import suppress
from pathlib import Path

import dagster as dg

from dagster_project.defs.assets import REPORT
from dagster_project.defs.definitions import JOB
from dagster_project.defs.ui_session import UiSession
from dagster_project.pipeline.options import Options
from models.digests import digest
from models.errors import InputError
from models.study.study_file import Schedule

SECONDS_BETWEEN_LOOKS = 15
SECONDS_TO_SETTLE = 5
"""A file that has changed more recently may still be being written."""


def scheduled_refresh(options: Options) -> dg.ScheduleDefinition:
    """Define the study's schedule. While the study has a mistake, the last one that could be read stays."""
    remembered = options.home.dagster / "schedule.json"
    try:
        timing = options.load_study().schedule
    except InputError as error:
        timing = Schedule.model_validate_json(remembered.read_bytes())
        description = f"Refreshes as the study last said. The study now has a mistake: {error}"
    else:
        (draft := remembered.with_suffix(f".{os.getpid()}")).write_text(timing.model_dump_json())
        draft.replace(remembered)
        description = "Refreshes on the study's schedule. After changing that, reload the definitions."
    return dg.ScheduleDefinition(
        name="scheduled_refresh",
        job_name=JOB,
        description=description,
        cron_schedule=timing.cron,
        execution_timezone=timing.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )


def refresh_on_change(session: UiSession) -> dg.SensorDefinition:
    @dg.sensor(
        name="refresh_on_change",
        job_name=JOB,
        minimum_interval_seconds=SECONDS_BETWEEN_LOOKS,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def look(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Refresh when the study, its data, its policies, its prompts or its collected advice change."""
        stamps = {}
        for path in _watched_files(session.options):
            with suppress(OSError):
                status = path.stat()
                stamps[str(path)] = (status.st_ctime, status.st_mtime, status.st_size)
        seen, (before, _, last_session) = digest(stamps), (context.cursor or "").partition(" ")
        if before and any(abs(time.time() - changed) < SECONDS_TO_SETTLE for changed, *_ in stamps.values()):
            return dg.SkipReason("A file may still be being written.")
        context.update_cursor(f"{seen} {session.id}")
        if before and (before != seen or (last_session != session.id and _was_cut_short(context.instance))):
            return dg.RunRequest()
        return dg.SkipReason(f"None of the {len(stamps)} watched files has changed.")

    return look


def _was_cut_short(instance: dg.DagsterInstance) -> bool:
    """Say whether the sensor's last run, and every refresh since, ended without success."""
    for run in instance.get_runs(dg.RunsFilter(job_name=JOB), limit=100):
        is_whole = not run.asset_selection or REPORT in run.asset_selection
        if is_whole and run.status in (dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.QUEUED):
            return False
        if "dagster/sensor_name" in run.tags:
            return True
    return False


def _watched_files(options: Options) -> list[Path]:
    roots = [options.study_file] if options.study_file else []
    with suppress(InputError):
        study = options.load_study()
        for name, setting in study.settings.items():
            roots += [
                Path(setting.data or options.data_folder / each) for each in {name, setting.like or name}
            ]
            for policy in setting.user_policies.values():  # a function may import the modules beside it
                roots += [*policy.files, *(Path(policy.folder).glob("*.py") if policy.folder else ())]
            roots += [Path(setting.agent_ids)] if setting.agent_ids else []
        roots += [file for rule in study.responders.values() for file in Path(rule.folder).glob("*.py")]
        roots += [Path(name) for advisor in study.advisors.values() for name in advisor.files.values()]
    return [path for root in roots for path in (root, *root.rglob("[!.]*")) if not path.is_dir()]
