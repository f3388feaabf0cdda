import base64
import codecs
import tracemalloc

import pytest
from asn1crypto.cms import ContentInfo
from PIL import Image

from benchmarks.containers import mail
from tests.readers.drawing import encoded
from tokengrid.readers.containers import PartFinder, parts

INVOICE = [("a.pdf", b"%PDF-1.4")]
OPENING = b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n"


def names(message):
    return [name for name, _ in parts(bytes(message))]


def wrapped(kind, body):
    headers = f"From: a@example.com\nContent-Type: {kind}\nContent-Transfer-Encoding: base64\n\n"
    return headers.encode() + base64.encodebytes(body)


@pytest.mark.parametrize("start", [b"", codecs.BOM_UTF8, b"From a@example.com Mon Jan 4 2027\n"])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_a_mail_gives_its_attachments_however_it_was_saved(start, newline):
    data = (start + bytes(mail(INVOICE))).replace(b"\n", newline)
    assert list(parts(data)) == INVOICE


def test_names_are_decoded_and_told_apart():
    data = bytes(mail([("März.pdf", b"1"), ("März.pdf", b"2"), ("x.pdf", b"3")]))
    data = data.replace(b"x.pdf", b"=?utf-8?q?Gr=C3=BC=0An.pdf?=")
    assert names(data) == ["März.pdf", "März (2).pdf", "Grü n.pdf"]


def test_forwarded_mails_are_opened_and_an_empty_one_is_reported():
    message = mail()
    message.add_attachment(mail(INVOICE))
    message.add_attachment(mail())
    assert names(message) == ["forwarded.eml/a.pdf", "forwarded (2).eml"]
    assert PartFinder(bytes(message)).find("forwarded.eml/a.pdf") == b"%PDF-1.4"
    assert names(wrapped("message/rfc822", bytes(mail(INVOICE)))) == ["forwarded.eml/a.pdf"]


def test_a_mail_wrapped_in_its_signature_is_opened():
    content = {"content_type": "data", "content": bytes(mail(INVOICE))}
    signed = {"version": 1, "digest_algorithms": [], "signer_infos": []}
    signature = ContentInfo(
        {"content_type": "signed_data", "content": signed | {"encap_content_info": content}}
    )
    assert list(parts(wrapped("application/pkcs7-mime", signature.dump()))) == INVOICE


def test_logos_cards_and_signatures_are_skipped_but_not_a_pasted_photo():
    message = mail([("me.vcf", b"1"), ("call.ics", b"1"), ("smime.p7s", b"1")])
    for name, size, disposition in [
        ("logo.png", (300, 300), "inline"),
        ("banner.png", (1800, 300), "inline"),
        ("image001.png", (200, 60), "attachment"),
        ("photo.png", (600, 850), "inline"),
        ("small scan.png", (300, 390), "attachment"),
    ]:
        picture = encoded(Image.new("L", size))
        message.add_attachment(picture, "image", "png", filename=name, disposition=disposition)
    assert names(message) == ["photo.png", "small scan.png"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (bytes(mail()), "no invoice attached"),
        (bytes(mail(INVOICE))[:-30], "truncated"),
        (wrapped("multipart/encrypted; boundary=b", b"1"), "encrypted"),
        (wrapped("application/pkcs7-mime", b"1"), "damaged"),
        (2 * (b"From a@example.com Mon Jan 4 2027\n" + bytes(mail(INVOICE))), "mailbox"),
        (b"To: a\n" + b"".join(OPENING % (at, at) for at in range(3000)), "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mail_that_cannot_be_read_whole_says_why(data, cause):
    *_, (name, error) = parts(data)
    assert name is None
    assert cause in error.message


def test_an_unencoded_attachment_keeps_its_bytes():
    content = b"\xff\r\n x--0\n--00\n"
    part = b"Content-Type: application/pdf\n\n" + content
    assert list(parts(b"To: a\n" + OPENING % (0, 0) + part + b"\r\n--0--")) == [
        ("attachment.pdf", content)
    ]


def test_one_attachment_at_a_time_is_in_memory():
    data = bytes(mail((f"{at}.pdf", bytes(20_000)) for at in range(100)))
    list(parts(bytes(mail(INVOICE))))
    tracemalloc.start()
    count = sum(1 for _ in parts(data))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 100
    assert peak < len(data) / 4


def test_any_damaged_byte_gives_parts_and_no_exception():
    message = mail([("März.pdf", b"1")])
    message.set_boundary("b")
    data = bytes(message)
    for at in range(len(data)):
        for byte in b"\xff\n*":
            found = names(data[:at] + bytes([byte]) + data[at + 1 :])
            assert found
            assert all(name is None or name.isprintable() for name in found)
