"""R's fitted learners as ours: one `Importer` each, in files by family. See `table.py`."""
