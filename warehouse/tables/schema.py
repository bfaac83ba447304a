"""How a table is declared. Its DDL, its dbt source and its comments all follow from the declaration."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    description: str
    is_nullable: bool = False


SETTING = Column("setting", "varchar", "The setting's name.")


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    key: tuple[Column, ...]
    """With the setting, these identify a row, and steps are given rows in their order."""

    values: tuple[Column, ...]
    is_per_setting: bool = True
    """Whether a step writes it one setting at a time. If not, it is replaced whole."""

    schema: str = "main"
    """A table that users need not read goes in `internal`."""

    @property
    def path(self) -> str:
        return f"{self.schema}.{self.name}"

    @property
    def columns(self) -> tuple[Column, ...]:
        return (*([SETTING] if self.is_per_setting else []), *self.key, *self.values)

    @property
    def order(self) -> str:
        return ", ".join(f'"{column.name}"' for column in self.key) or "1"

    def selection(self, condition: str = "true") -> str:
        """Write a query for one setting's rows, in order, without its name, which would fill memory."""
        rows = f"from {self.path} where setting = ? and {condition}"
        return f"select * exclude (setting) {rows} order by {self.order}"

    def ddl(self) -> str:
        columns = [f'"{c.name}" {c.type}{"" if c.is_nullable else " not null"}' for c in self.columns]
        comments = [f'column {self.path}."{c.name}" is {literal(c.description)}' for c in self.columns]
        comments.append(f"table {self.path} is {literal(self.description)}")
        return f"create table {self.path} ({', '.join(columns)}); comment on " + "; comment on ".join(
            comments
        )


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: object) -> str:
    """Quote text for the few places where DuckDB takes no parameter."""
    return "'" + str(text).replace("'", "''") + "'"
