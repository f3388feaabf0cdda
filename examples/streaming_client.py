"""Print the number and total of invoices in any files or folders, read by a server.

Usage: python examples/streaming_client.py 127.0.0.1:8001 examples/document.json [MORE.pdf ...]
"""

import sys

from tokengrid import Failure
from tokengrid_client import Client

address, *paths = sys.argv[1:]
with Client(address) as client:
    for outcome in client.extract_files(paths):
        if isinstance(outcome, Failure):
            print(f"{outcome.source}: {outcome.error.message}", file=sys.stderr)
        else:
            values = {name: field.value for name, field in outcome.fields.items()}
            print(outcome.source, values.get("invoice_number"), values.get("total"), sep="\t")
