"""From files as people have them to posts."""

INPUT_FORMATS = ("csv", "tsv", "xlsx", "parquet", "jsonl", "json", "text")
DATE_ORDERS = ("dmy", "mdy", "ymd")
