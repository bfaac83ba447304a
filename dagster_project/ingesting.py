"""The dataset step: finds a setting's data, and loads it unless it is unchanged."""

from dagster_project.options import Options
from dagster_project.run import Run
from dagster_project.steps import DATASET, fingerprint
from ingestion.downloading import Downloader
from ingestion.loading import load_dataset, unreadable
from ingestion.sources import Source, find_source
from ingestion.validation import Validation
from models.checks import Check
from models.errors import InputError
from models.study.setting import Setting
from warehouse.querying import reading
from warehouse.tables import DATASET_CHECKS


def ingest(run: Run, name: str) -> list[Check]:
    """Nothing is written if a check fails."""
    setting = run.study.settings[name]
    try:
        source = choose_source(name, setting, run.options, run.downloader)
        parameters = data_fingerprint(setting, source)
    except InputError as error:
        checks = unreadable(error).checks
    else:
        if is_loaded(run, name, parameters):
            checks = run.stored_checks(DATASET_CHECKS, name)
        else:
            with run.progress.task(f"Loading and checking {name}"):
                loaded = load_dataset(source, setting, suite := Validation())
                suite.write_docs(docs := run.options.home.data_docs(name).parent)
                (docs / parameters).touch()  # says which data the pages are about
                if loaded.tables:
                    run.store.write(DATASET, name, parameters, loaded.tables)
            checks = loaded.checks
    if not any(feature.causal for feature in setting.features.values()):
        run.progress.notice(f"{name}: no feature has causal = true, so qualification cannot improve.")
    run.record(checks, name)
    return checks


def is_loaded(run: Run, name: str, parameters: str) -> bool:
    has_docs = run.options.home.data_docs(name).with_name(parameters).exists()
    return has_docs and run.store.is_current(DATASET, name, parameters)


def data_fingerprint(setting: Setting, source: Source) -> str:
    return fingerprint(setting.model_dump(exclude={"policy"}), source.origin, source.places)


def choose_source(
    name: str, setting: Setting, options: Options, downloader: Downloader, was_real: bool = False
) -> Source:
    """A stand-in never replaces real data: the published warehouse's, or what the caller says `was_real`."""
    source = find_source(name, setting, options.data_folder, downloader, options.offline)
    if source.origin != "synthetic":
        return source
    if options.real_data:
        raise InputError(
            f"--real-data refuses a stand-in, and there is no real data: {source.why_synthetic}."
        )
    if options.home.published.exists():
        with reading(options.home) as reader:
            was_real |= reader.origins().get(name, "synthetic") != "synthetic"
    if was_real:
        raise InputError(
            f"the warehouse holds real data, which a stand-in never replaces, and now there is none: "
            f"{source.why_synthetic}. Give --data, or use another --home."
        )
    downloader.progress.notice(f"{name} uses a synthetic stand-in: {source.why_synthetic}.")
    return source
