"""`python check_api_image.py` fails unless this environment can read a scan, serve and back-fill.

A system library that the slim image lacks would otherwise show only at the first scan.
"""

import importlib
import io
import sys

from PIL import Image, ImageDraw

from tokengrid import Extractor, Failure

for module in ("tokengrid.cli.api", "tokengrid.cli.extract", "tokengrid_client", "s3fs"):
    importlib.import_module(module)

page, scan = Image.new("L", (1240, 1754), "white"), io.BytesIO()
ImageDraw.Draw(page).multiline_text(
    (120, 150), "Invoice number: 2041\nTotal: EUR 198.00", font_size=32, spacing=32
)
page.save(scan, "PNG")
(outcome,) = Extractor().extract_file(scan.getvalue())
if isinstance(outcome, Failure):
    sys.exit(f"this image cannot read a scan: {outcome.error.message}")
if not outcome.fields:
    sys.exit("this image finds no field in a scan")
print("The API's image read a scan.")
