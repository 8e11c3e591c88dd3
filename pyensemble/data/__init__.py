"""Users' tables turned into checked numeric designs, and replayed on new rows."""
