"""A bundle: a folder from which another machine replays a run, given the same data and models.

It holds the study, its templates and collected advice, the replies that it used, and digests of the rest.
"""

import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tomlkit

from dagster_project.pipeline.plan import Plan
from dagster_project.pipeline.run_record import versions
from ingestion.sources.data_source import Source
from models.advisors.conversations import Conversations
from models.digests import file_digest
from models.errors import InputError, RunError, listing
from models.progress import Progress
from models.redaction import without_secrets
from models.study.advisor import Advisor
from models.study.study_file import Toml
from warehouse.home import DEFAULT_HOME, DEFAULT_STUDY, Home
from warehouse.journal.database import Journal

MANIFEST = "bundle.json"
HOLDS_PROFILES = (
    "Its journal holds the agents' profiles and the replies about them. Share it as you would the data."
)
README = """# A Counterplay bundle

{warning}

It holds no data file, saved model, code or key. `{manifest}` lists those files, with their digests.
Put your own where `{study}` says, or name the built-in settings' folder with `--data`. Then run this here:

    {command}
"""


def write_bundle(folder: Path, plan: Plan, conversations: list[list[Conversations]]) -> None:
    """Write a bundle of a run that has all its replies. The folder appears whole, or not at all."""
    everything = [each for own in conversations for each in own]
    if lacking := sorted({each.responder for each in everything if each.awaited}):
        raise RunError(f"No bundle was written, since replies of {listing(lacking)} are missing.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as temporary:
        (draft := Path(temporary, "bundle")).mkdir()
        advisors = plan.study.advisors | {each.responder: each.advisor for each in everything}
        (draft / DEFAULT_STUDY).write_text(tomlkit.dumps(_study(plan, advisors, draft)), encoding="utf-8")
        manifest = {"versions": versions(), "files": _files(plan)}
        (draft / MANIFEST).write_text(json.dumps(manifest, indent=2), encoding="utf-8")
        flags = {"--replay": True, "--no-llm": not advisors, "--trust-code": plan.options.trust_code}
        command = " ".join(["counterplay run", *(flag for flag, is_set in flags.items() if is_set)])
        about = README.format(warning=HOLDS_PROFILES, manifest=MANIFEST, study=DEFAULT_STUDY, command=command)
        (draft / "README.md").write_text(about, encoding="utf-8")
        (draft / DEFAULT_HOME).mkdir()
        _copy_replies(everything, Home(draft / DEFAULT_HOME))
        draft.rename(folder)


def check_against_bundle(plan: Plan, progress: Progress) -> None:
    """Refuse to replay a bundle on other files than it was made with, and name any version that differs."""
    if not (plan.options.study and (path := plan.options.study.with_name(MANIFEST)).exists()):
        return
    try:
        manifest = json.loads(path.read_text(encoding="utf-8"))
        made_with, files = dict(manifest["versions"]), dict(manifest["files"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: is not as Counterplay wrote it. Get the bundle again.") from error
    for name, found in _files(plan).items():
        if found.keys() != (wanted := files.get(name, {})).keys():
            raise InputError(
                f"{name}: the bundle was made with {listing(wanted.values())}, and here are other "
                f"contents, in {listing(found.values())}. {path} has the digests."
            )
    if others := [f"{name} {it}" for name, it in made_with.items() if versions().get(name) != it]:
        progress.announce(
            f"The bundle was made with {', '.join(others)}. Other versions may give other numbers."
        )


def _files(plan: Plan) -> dict[str, dict[str, str]]:
    """List each setting's data files and each policy's file, by digest. A missing file is told of later."""
    files = {}
    for name, data in plan.data.items():
        if isinstance(data.source, Source):
            periods = (
                [it for span in data.monitored.files.periods for it in span.files] if data.monitored else []
            )
            places = [it for each in (data.source, *periods) for it in each.places]
            files[name] = {it["sha256"]: Path(it["location"]).name for it in places}
        for role, policy in data.setting.user_policies.items():
            if (file := Path(policy.file or policy.points or "")).is_file():
                files[f"{name}.{role}"] = {file_digest(file): file.name}
    return files


def _study(plan: Plan, advisors: dict[str, Advisor], folder: Path) -> Toml:
    """Give the study as it was written, with the command's options in it and no path of this machine."""
    written, study = plan.options.written or {}, plan.study
    copies: dict[str, str] = {}

    def copied(path: str) -> str:
        name = copies.setdefault(path, f"files/{len(copies) + 1}-{Path(path).name}")
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(plan.enclosures[path])
        return name

    def of_setting(name: str) -> Toml:
        table, setting = _beside(written.get("settings", {}).get(name, {}), "data"), study.settings[name]
        table |= {"agent_ids": copied(setting.agent_ids)} if setting.agent_ids else {}
        table |= {"remedies": setting.remedies.model_dump(exclude_none=True)} if setting.remedies else {}
        table |= {"policy": _beside(table["policy"], "file", "points")} if "policy" in table else {}
        challengers = {key: _beside(it, "file", "points") for key, it in table.get("challengers", {}).items()}
        return table | {"challengers": challengers} if challengers else table

    def of_advisor(advisor: Advisor) -> Toml:
        table = advisor.model_dump(mode="json", exclude_none=True, exclude={"api_key_env"})
        table |= {key: copied(path) for key, path in advisor.files.items()}
        return table | {"fallback": False} | ({"base_url": advisor.endpoint} if advisor.is_served else {})

    rules = {
        name: _beside(table) | {"settings": own}
        for name, table in written.get("responders", {}).items()
        if (own := [it for it in study.settings if it in (study.responders[name].settings or [it])])
    }
    return {key: it for key, it in written.items() if key != "sweep"} | {
        "agents": study.agents,
        "seed": study.seed,
        "settings": {name: of_setting(name) for name in study.settings},
        "advisors": {name: of_advisor(it) for name, it in advisors.items()},
        "responders": rules,
    }


def _beside(table: Toml, *keys: str) -> dict[str, Any]:
    """Have any code be looked for beside the study, and so the files under these keys that lay outside it."""

    def within(path: Path) -> str:
        return path.name if path.anchor or {"..", "~"} & set(path.parts) else path.as_posix()

    return {key: within(Path(it)) if key in keys else it for key, it in table.items() if key != "folder"}


def _copy_replies(conversations: list[Conversations], home: Home) -> None:
    """Store each reply under the request that the bundle's study makes, which has no secret in it."""
    with closing(Journal(home.journal)) as journal:
        for each in conversations:
            for consultation in (it for it in each.consultations if not it.advisor.file):
                for key, reply in consultation.replies(each.store).items():
                    request = consultation.requests[key]
                    journal.keep(
                        replace(request, parameters=without_secrets(request.parameters), key=""), reply
                    )
