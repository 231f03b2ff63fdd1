"""Files to a Collection: text, tables, the formats and the passport."""
