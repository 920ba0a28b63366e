import random
import string

import pytest

from hal.addresses.redact import redact, redact_address
from hal.errors import DeviceError, InputError


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("rtsp://me:p@ss@cam/1", "rtsp://***@cam/1"),
        ("http://me:a/b?c#d@cam/", "http://***@cam/"),
        ("http://me:a?b=c@cam/", "http://***@cam/"),
        ("http://me:key=1@cam/", "http://***@cam/"),
        ("http://me:my secret@cam:81/stream", "http://***@cam:81/stream"),
        ("http://me:a@b/c@cam/", "http://***"),
        ("me:secret@cam", "***@cam"),
        ("http://cam/v.cgi?user=me&PWD=a@b&rate=5", "http://cam/v.cgi?user=***&PWD=***&rate=***"),
        ("http://[::1]:80?p=a@b;c", "http://[::1]:80?p=***"),
        ("http://cam/v?s3cret&x=1", "http://cam/v?***&x=***"),
        ("192.168.1.5/video?pw=x", "192.168.1.5/video?pw=***"),
        ("/home/me/http:/me:x@cam/v?p=1", "/home/me/http:/***@cam/v?p=***"),
        ("rtsp://cam/user=me_password=x_channel=1", "rtsp://cam/user=***"),
    ],
)
def test_logins_and_values_are_hidden_alone_and_in_a_sentence(source, shown):
    assert redact_address(source) == redact(source) == redact(shown) == shown
    for sentence in "Camera {} failed. Why?", "{}: no such file", "Unused: ['{}'].":
        assert redact(sentence.format(source)) == sentence.format(shown)


@pytest.mark.parametrize(
    "text",
    [
        "/dev/video0",
        "/home/me@lab/photo@2x.png: not an image",
        r"C:\Users\me@lab\a.png and C:/a@b",
        "ble:AA:BB:CC:DD:EE:FF",
        "tcp://127.0.0.1:5555 has stopped. Did you mean 'track'? Set x=1.",
        "give the login as http://USER:PASSWORD@HOST/PATH.",
    ],
)
def test_other_text_is_left_alone(text):
    assert redact(text) == text


def test_no_password_shows_in_either_kind_of_error():
    draw = random.Random(0)
    for _ in range(2000):
        secret = "ZZ".join(["", *draw.choices(string.punctuation.replace("&", ""), k=3), ""])
        for url in f"rtsp://me:{secret}@cam:554/1?a=b", f"http://cam/v?{draw.choice('puk')}={secret}&x=1":
            for error in InputError(f"{url}: bad"), DeviceError(f"No {url}.", f"open {url}"):
                assert "ZZ" not in f"{error} {error!r} {vars(error)}", url


def test_an_address_alone_may_have_spaces_in_its_query():
    assert redact_address("http://cam/v?p=my secret") == "http://cam/v?p=***"
