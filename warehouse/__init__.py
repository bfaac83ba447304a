"""The stores: table definitions, the working file, the journal, publishing and querying."""
