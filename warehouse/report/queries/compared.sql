select distinct responder from replication
