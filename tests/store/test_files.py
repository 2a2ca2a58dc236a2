import hashlib
import subprocess
import sys


def test_a_short_text_has_the_same_hash_without_openssl():
    script = "from refl.store.files import sha256; import sys; print(sha256(b'a'), *sys.modules)"
    digest, *loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert digest == hashlib.sha256(b"a").hexdigest() and "hashlib" not in loaded
