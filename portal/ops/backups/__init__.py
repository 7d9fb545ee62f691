"""A backup is one zip file that does not depend on the kind of database or file store:

manifest.json        the migrations that were applied, each table's columns, each file's hash
tables/NAME.jsonl    one JSON list a row
files/NAME           books and attachments, as they were uploaded
"""
