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

    @property
    def columns(self) -> tuple[Column, ...]:
        return (SETTING,) * self.is_per_setting + self.key + self.values

    @property
    def order(self) -> str:
        return ", ".join(f'"{column.name}"' for column in self.key) or "1"

    def selection(self, condition: str = "true") -> str:
        """A query for one setting's rows, in order. Only `settings` names the setting in them, because in a
        table of millions of rows the name would be much of the memory.
        """
        columns = "*" if self.name == "settings" else "* exclude (setting)"
        return f"select {columns} from {self.name} where setting = ? and {condition} order by {self.order}"

    def ddl(self) -> str:
        columns = [f'"{c.name}" {c.type}{"" if c.is_nullable else " not null"}' for c in self.columns]
        comments = [f'column {self.name}."{c.name}" is {literal(c.description)}' for c in self.columns]
        comments.append(f"table {self.name} is {literal(self.description)}")
        return f"create table {self.name} ({', '.join(columns)}); comment on " + "; comment on ".join(
            comments
        )


def literal(text: object) -> str:
    """Quote text for the few places where DuckDB takes no parameter."""
    return "'" + str(text).replace("'", "''") + "'"
