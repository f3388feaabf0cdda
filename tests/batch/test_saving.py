from tokengrid.batch.saving import save_document
from tokengrid.document import Document, parse_document
from tokengrid.readers import Reading


def test_files_of_one_stem_do_not_replace_each_other_and_a_second_run_adds_nothing(tmp_path):
    sources = ["x/a.pdf", "y/a.pdf", "y/a.png", "é" * 125 + ".pdf", "é" * 125 + ".png"]
    for source in sources * 2:
        save_document(Reading(Document([], id=source), source, ""), tmp_path)
    saved = {path.name: parse_document(path.read_bytes()).id for path in tmp_path.iterdir()}
    assert sorted(saved.values()) == sorted(sources)
    assert saved["a.json"] == "x/a.pdf"
