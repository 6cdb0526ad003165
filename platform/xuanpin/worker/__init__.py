"""The door for durable jobs, on DBOS in the shop's own database."""
