"""The ops that irkit knows: a file a dialect. Importing a dialect registers its ops with the parser."""
