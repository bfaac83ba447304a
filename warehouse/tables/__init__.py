"""Every table of the warehouse, declared once. After a change, `make docs` writes what follows from them."""

from warehouse.tables.advice import *
from warehouse.tables.datasets import *
from warehouse.tables.impact import *
from warehouse.tables.monitoring import *
from warehouse.tables.policies import *
from warehouse.tables.responses import *
from warehouse.tables.runs import *
from warehouse.tables.schema import Table

TABLES = tuple(value for value in globals().copy().values() if isinstance(value, Table))
