"""Readers and writers of posts."""

INPUT_FORMATS = ("csv", "tsv", "xlsx", "parquet", "jsonl", "json", "text")
OUTPUT_FORMATS = ("jsonl", "parquet", "csv", "tsv", "conll", "elevant", "neleval", "nif")
