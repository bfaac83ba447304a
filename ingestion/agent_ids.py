"""Reads the file that names a setting's agents."""

from pathlib import Path

from ingestion.readers.files import read_tables
from ingestion.readers.table import Query
from models.errors import InputError, listing
from models.study.setting import Setting


def read_agent_ids(setting: Setting) -> tuple[str, ...]:
    """List the ids in the order of the file, each once. A file of advice can so name its own agents."""
    if not setting.agent_ids:
        return ()
    if not (path := Path(setting.agent_ids)).is_file():
        raise InputError(f"{path}: there is no such file. See the setting's agent_ids.")
    names, ids = ["agent_id", *filter(None, [setting.id])], []
    for table in read_tables(path, Query(names)):
        if not (found := [name for name in names if name in table.columns]):
            raise InputError(
                f"{table.place}: should have a column of {listing(names)}, and has {listing(table.header)}."
            )
        ids += table.columns[found[0]].to_list()
    return tuple(dict.fromkeys(filter(None, ids)))
