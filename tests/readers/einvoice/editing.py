"""Changes to a sample's XML that fail if their place is gone."""


def edited(xml, *replacements):
    for old, new in replacements:
        assert old.encode() in xml
        xml = xml.replace(old.encode(), new.encode())
    return xml


def before(tag, addition):
    return tag, addition + tag
