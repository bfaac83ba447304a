"""What starts a refresh with nobody there: the schedule, and the sensor on the study's files."""

import time
from contextlib import suppress
from pathlib import Path

import dagster as dg

from dagster_project.definitions import JOB
from dagster_project.options import Options
from models.digests import digest
from models.errors import InputError
from models.study.advisor import BUILTIN_PROMPTS
from models.study.loading import Schedule

SECONDS_BETWEEN_LOOKS = 15
SECONDS_TO_SETTLE = 5
"""A file that has changed more recently may still be being written."""


def scheduled_refresh(options: Options) -> dg.ScheduleDefinition:
    timing = Schedule()
    with suppress(InputError):  # the run will report it
        timing = options.load_study().schedule
    return dg.ScheduleDefinition(
        name="scheduled_refresh",
        job_name=JOB,
        description="Refreshes on the study's schedule. After changing that, reload the definitions.",
        cron_schedule=timing.cron,
        execution_timezone=timing.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )


def refresh_on_change(options: Options) -> dg.SensorDefinition:
    @dg.sensor(
        name="refresh_on_change",
        job_name=JOB,
        minimum_interval_seconds=SECONDS_BETWEEN_LOOKS,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def look(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Refreshes when the study, its data, its policies, its prompts or its collected advice change."""
        stamps = {}
        for path in _watched_files(options):
            with suppress(OSError):
                status = path.stat()
                stamps[str(path)] = (status.st_ctime, status.st_mtime, status.st_size)
        seen, before = digest(stamps), context.cursor
        if before and any(abs(time.time() - changed) < SECONDS_TO_SETTLE for changed, *_ in stamps.values()):
            return dg.SkipReason("A file may still be being written.")
        context.update_cursor(seen)
        if before in (None, seen):
            return dg.SkipReason(f"None of the {len(stamps)} watched files has changed.")
        return dg.RunRequest()

    return look


def _watched_files(options: Options) -> list[Path]:
    roots = [options.study_file] if options.study_file else []
    with suppress(InputError):
        study = options.load_study()
        for name, setting in study.settings.items():
            roots += [
                Path(setting.data or options.data_folder / each) for each in {name, setting.like or name}
            ]
            roots += setting.policy.files if setting.policy else []
        named = [name for advisor in study.advisors.values() for name in (advisor.file, advisor.prompt)]
        roots += [Path(name) for name in named if name and name not in BUILTIN_PROMPTS]
    return [path for root in roots for path in (root, *root.rglob("[!.]*")) if not path.is_dir()]
