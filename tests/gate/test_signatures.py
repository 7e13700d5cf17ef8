"""We agree with `ssh-keygen -Y verify`, and sign with a key however it is kept."""

import base64
import hashlib
import json
import os
import random
import re
import shutil
import signal
import subprocess

import pytest

from gates.system.errors import Undecided
from gates.trust import sshsig
from gates.trust.signers import parse_signers
from tests.signing import SoftKey, armoured, strings
from tests.world import FEATURE, ROOT

REAL = [("ed25519", 256), ("ecdsa", 256), ("ecdsa", 384), ("ecdsa", 521), ("rsa", 2048)]
FIDO = ["sk-ssh-ed25519@openssh.com", "sk-ecdsa-sha2-nistp256@openssh.com"]


def make_key(clone, kind="ed25519", bits=256, passphrase=""):
    path = clone.machine.home / "my key"
    options = ("-q", "-t", kind, "-b", bits, "-N", passphrase, "-a", 1)
    clone.run("ssh-keygen", *options, "-f", path, code=0)
    return path


def public(path):
    return path.with_suffix(".pub").read_text().strip()


def openssh_accepts(clone, signers_line, signature, message, namespace="gates-person"):
    clone.write({"signers": signers_line + "\n", "sig": armoured(signature)})
    options = ("-f", "signers", "-I", "a@b", "-n", namespace, "-s", "sig")
    done = clone.run("ssh-keygen", "-Y", "verify", *options, stdin=message)
    return done.returncode == 0


def we_accept(signers_line, signature, message):
    try:
        (signer,) = parse_signers(signers_line.encode()).lines
        parsed = sshsig.parse_signature(signature)
    except ValueError:
        return False
    listed = (
        parsed.key == signer.key
        and signer.signs_as("person")
        and signer.valid_at("2027-01-01T00:00:00")
    )
    return (
        listed
        and parsed.namespace == "gates-person"
        and sshsig.signs(parsed, message.encode())
    )


def damaged(signature, rng):
    data = bytearray(base64.b64decode(signature))
    at = rng.randrange(10, len(data))
    data[at : at + rng.choice([1, 1, 1, 0, 9])] = rng.choice(
        [bytes([data[at] ^ (1 << rng.randrange(8))]), b"\7"]
    )
    return base64.b64encode(data + rng.choice([b"", b"", b"", b"\0"])).decode()


@pytest.mark.parametrize("kind", [*REAL, *FIDO])
def test_we_agree_with_openssh_on_good_and_damaged_signatures(blank, kind):
    if kind in FIDO:
        key = SoftKey(kind)
        line, signature = f"a@b {key.text}", key.sign("gates-person", b"text")
    else:
        path = make_key(blank, *kind)
        sign = ("ssh-keygen", "-Y", "sign", "-n", "gates-person", "-f", path)
        signed = blank.run(*sign, stdin="text", code=0).stdout
        line, signature = f"a@b {public(path)}", "".join(signed.splitlines()[1:-1])
    assert we_accept(line, signature, "text")
    assert openssh_accepts(blank, line, signature, "text")
    assert not we_accept(line, signature, "other text")
    rng = random.Random(1)
    for _ in range(25):
        broken = damaged(signature, rng)
        assert we_accept(line, broken, "text") == openssh_accepts(
            blank, line, broken, "text"
        )
    for _ in range(1500):
        broken = damaged(signature, rng)
        assert not we_accept(line, broken, "text") or openssh_accepts(
            blank, line, broken, "text"
        )


@pytest.mark.parametrize(
    "options",
    [
        'namespaces="git"',
        'namespaces="git,gates-person"',
        'NAMESPACES="gates-*"',
        'namespaces="*,!gates-person"',
        'namespaces="gates-p?rson"',
        'valid-before="20200101"',
        'valid-after="20200101Z",valid-before="20990101123000Z"',
        'valid-after="209901011200"',
    ],
)
def test_we_agree_with_openssh_on_options(blank, options):
    key = SoftKey()
    line, signature = (
        f'"a@b,c@d" {options} {key.text} a comment',
        key.sign("gates-person", b"text"),
    )
    assert we_accept(line, signature, "text") == openssh_accepts(
        blank, line, signature, "text"
    )


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("a@b cert-authority {key}", "option cert-authority"),
        ('a@b namespaces="x",verify-required {key}', "option verify-required"),
        ('a@b valid-before="2020" {key}', "not a time"),
        ("{key}", "expected an address"),
        ("a@b ssh-ed25519 AAAA", "damaged"),
        ("a@b ssh-dss AAAA", "a key type"),
    ],
)
def test_a_line_that_we_cannot_honour_is_refused_by_name(line, words):
    with pytest.raises(Undecided, match=f"line 2: .*{words}"):
        parse_signers(b"# keys\n" + line.format(key=SoftKey().text).encode())


REFUSED_BY_OPENSSH = [
    ("a@b namespaces=gates-person {key}", 'name="value"'),
    ('a@b namespaces="git",namespaces="gates-person" {key}', "namespaces twice"),
    ('a@b valid-after="20200101",Valid-After="20200102" {key}', "valid-after twice"),
    ('a@b namespaces="gates-person", {key}', "only a comma between"),
    ('a@b namespaces="gates-""person" {key}', 'name="value"'),
    ('a@b "namespaces=gates-person" {key}', 'name="value"'),
    ('a@b valid-after="19700101Z" {key}', "start of 1970"),
    ('a@b valid-after="20200101UTCZ" {key}', "YYYYMMDD"),
    ('a@b valid-after="20200101",valid-before="20200101" {key}', "later than"),
    ('"a@b","c@d" {key}', 'name="value"'),
    ("a@b\u00a0{key}", "plain spaces"),
    ('a@b namespaces="gates-person"\u2003{key}', "plain spaces"),
    ('a@b " {key}', "plain spaces"),
    ("a@b {longer}", "damaged"),
]


@pytest.mark.parametrize(("line", "words"), REFUSED_BY_OPENSSH)
def test_a_line_that_openssh_refuses_is_read_but_not_trusted(blank, line, words):
    key = SoftKey()
    longer = "ssh-ed25519 " + sshsig.to_base64(key.public + b"more")
    line = line.format(key=key.text, longer=longer)
    assert not openssh_accepts(blank, line, key.sign("gates-person", b"x"), "x")
    signers = parse_signers(f"{line}\nz@z {SoftKey().text}".encode())
    assert [signer.addresses for signer in signers.lines] == [("z@z",)]
    assert words in signers.refused[0].described()
    assert len(signers.people) == 2


def test_no_damaged_line_is_trusted_by_us_and_refused_by_openssh(blank):
    key, rng = SoftKey(), random.Random(3)
    signature = key.sign("gates-person", b"x")
    clean = '"a@b,c@d" namespaces="git,gates-person",valid-after="20200101Z" '
    junk = ['"', ",", " ", "\t", "\r", "\f", "\u00a0", "\\", "=", "\0", ""]
    compared = []
    while len(compared) < 60:
        text = list(clean + key.text + " note")
        for _ in range(rng.randint(1, 2)):
            marks = [at for at, char in enumerate(text) if char in ('"', ",", " ")]
            at = rng.choice(marks) + rng.randint(0, 1)
            text[at : at + rng.randint(0, 1)] = [rng.choice(junk)]
        line = "".join(text)
        try:
            signers = parse_signers(line.encode())
        except Undecided:
            continue
        if signers.refused or "a@b" in signers.lines[0].addresses:
            ours = not signers.refused and we_accept(line, signature, "x")
            assert not ours or openssh_accepts(blank, line, signature, "x"), line
            compared.append(ours)
    assert set(compared) == {True, False}


def test_trust_names_a_refused_line_and_can_remove_it(solo):
    line = f"eve@example.com namespaces=gates-person {SoftKey().text}\n"
    added = solo.gates("trust", "add", "-", stdin=line, code=2)
    assert "the input, line 1: OpenSSH refuses it" in added.stderr
    solo.commit({".gates/allowed_signers": solo.signer_lines() + line})
    listed = solo.gates("trust", "list")
    assert "eve@" not in listed.stdout
    assert "line 3: OpenSSH refuses it" in listed.stderr
    assert "Removed 1 line" in solo.gates("trust", "remove", "eve@example.com").stdout


def test_a_key_that_is_not_on_its_curve_cannot_be_added(solo):
    key = SoftKey("ecdsa-sha2-nistp256").public
    line = f"a@b ecdsa-sha2-nistp256 {sshsig.to_base64(key[:-32] + bytes(32))}"
    assert "damaged" in solo.gates("trust", "add", "-", stdin=line, code=2).stderr


def trusted(clone, key):
    line = f'alice@example.com namespaces="git,gates-person" {public(key)}\n'
    clone.commit({".gates/allowed_signers": line})
    clone.stage(FEATURE)


@pytest.fixture
def ssh_agent(solo, tmp_path_factory):
    socket = tmp_path_factory.mktemp("s") / "a"
    started = subprocess.run(
        ["ssh-agent", "-s", "-a", socket], capture_output=True, text=True, check=True
    )
    solo.machine.env["SSH_AUTH_SOCK"] = str(socket)
    yield
    os.kill(int(re.search(r"SSH_AGENT_PID=(\d+)", started.stdout)[1]), signal.SIGTERM)


@pytest.mark.parametrize("kind", REAL)
def test_each_key_type_signs_a_record(solo, kind):
    key = make_key(solo, *kind)
    trusted(solo, key)
    key.with_suffix(".pub").unlink()
    solo.approve("--key", key)
    solo.gates("check")


def test_a_key_with_a_passphrase(solo):
    key = make_key(solo, passphrase="open sesame")
    trusted(solo, key)
    no_terminal = ["setsid", "-w"] if shutil.which("setsid") else []
    assert (
        "ssh-add"
        in solo.run(
            *no_terminal, "gates", "review-record", "--approve", "--key", key, code=3
        ).stderr
    )
    assert not solo.records()
    solo.install_hook("ask", "echo open sesame")
    asked = {
        "SSH_ASKPASS": str(solo.path / ".git/hooks/ask"),
        "SSH_ASKPASS_REQUIRE": "force",
    }
    solo.gates("review-record", "--approve", "--key", key, env=asked)
    solo.gates("check")


@pytest.mark.parametrize("setting", ["key::{text}", "{text}", "~/my key.pub"])
def test_gits_signing_key_in_ssh_agent(solo, ssh_agent, setting):
    key = make_key(solo)
    trusted(solo, key)
    solo.git("config", "gpg.format", "ssh")
    solo.git("config", "user.signingkey", setting.format(text=public(key)))
    assert public(key).split()[1] in solo.signer_lines()
    hidden = key.rename(key.with_name("hidden"))
    assert (
        "ssh-agent does not hold"
        in solo.gates("review-record", "--approve", code=3).stderr
    )
    solo.run("ssh-add", hidden, code=0)
    solo.approve()
    solo.gates("check")


def test_a_signing_program_that_signs_only_for_git_falls_back_on_ssh_keygen(solo):
    key = make_key(solo)
    trusted(solo, key)
    solo.install_hook("signer", 'exec ssh-keygen -Y sign -n git -f "$6" "$7"')
    for name, value in [
        ("gpg.format", "ssh"),
        ("user.signingkey", key),
        ("gpg.ssh.program", ".git/hooks/signer"),
    ]:
        solo.git("config", name, value)
    solo.approve()
    solo.gates("check")


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("echo The vault is locked >&2; exit 1", "failed: The vault is locked"),
        ("exit 7", "exited with code 7"),
        ('exec ssh-keygen -Y sign -n git -f "$HOME/my key" "$7"', 'only for "git"'),
        (None, "No such file"),
    ],
)
def test_the_error_of_a_signing_program_is_shown(solo, script, words):
    key = make_key(solo)
    trusted(solo, key)
    if script:
        solo.install_hook("signer", script)
    solo.git("config", "gpg.format", "ssh")
    solo.git("config", "user.signingkey", f"key::{public(key)}")
    solo.git("config", "gpg.ssh.program", ".git/hooks/signer")
    error = solo.gates("review-record", "--approve", code=3).stderr
    assert "gpg.ssh.program (.git/hooks/signer)" in error
    assert words in error


def test_the_listed_key_is_used_when_git_gets_a_signing_key_later(solo):
    solo.git("config", "gpg.format", "ssh")
    solo.git("config", "user.signingkey", make_key(solo))
    solo.stage(FEATURE)
    solo.approve()
    solo.gates("check")


def test_a_missing_signing_key_is_named_only_where_it_is_needed(solo, bob):
    solo.git("config", "gpg.format", "ssh")
    solo.git("config", "user.signingkey", "nowhere")
    solo.stage(FEATURE)
    solo.approve()
    assert "user.signingkey" in solo.by(bob).gates("trust", "show", code=2).stderr


def test_where_git_signs_with_a_certificate_gates_makes_its_own_key(blank):
    blank.git("config", "gpg.format", "ssh")
    blank.git("config", "user.signingkey", "~/.ssh/id-cert.pub")
    lines = blank.signer_lines()
    assert public(blank.machine.home / ".config/gates/keys/person").split()[1] in lines


def test_keys_are_private_and_follow_xdg(blank, tmp_path):
    first = blank.gates(
        "trust", "show", env={"XDG_CONFIG_HOME": str(tmp_path / "xdg")}
    ).stdout
    assert (
        first
        == blank.gates(
            "trust", "show", env={"XDG_CONFIG_HOME": str(tmp_path / "xdg")}
        ).stdout
    )
    for name in ("person", "agent"):
        assert (tmp_path / "xdg/gates/keys" / name).stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
def test_the_documented_lines_check_a_record_without_gates(solo):
    recipe = re.search(
        r"```sh\n(.*?ssh-keygen -Y verify.*?)```",
        (ROOT / "docs/record-format.md").read_text(),
        re.S,
    )[1]
    solo.stage({**FEATURE, os.fsdecode(b"caf\xe9 \x7f\t\\.py"): "x"})
    solo.approve("--summary", 'Très "bien" 🙂 </a> \u2028')
    (path,) = solo.records()
    assert (
        "Good" in solo.run("bash", "-ec", recipe, env={"record": path}, code=0).stdout
    )
    document = json.loads((solo.path / path).read_text())
    document["statement"]["predicate"]["summary"] = "Edited"
    solo.write({path: json.dumps(document)})
    assert solo.run("bash", "-ec", recipe, env={"record": path}).returncode != 0


def signature_line(key, blob):
    return base64.b64encode(
        b"SSHSIG\0\0\0\1" + strings(key, b"gates-person", b"", b"sha512", blob)
    ).decode()


def test_bytes_after_the_signature_inside_its_blob(blank):
    key = SoftKey()
    blob = sshsig.parse_signature(key.sign("gates-person", b"text")).blob
    for extra in (b"", b"\0"):
        signed = f"a@b {key.text}", signature_line(key.public, blob + extra), "text"
        assert we_accept(*signed) == openssh_accepts(blank, *signed) == (not extra)


@pytest.mark.parametrize(("exponent", "long_enough"), [(127, False), (607, True)])
def test_a_short_rsa_key(blank, exponent, long_enough):
    # No tool makes such a key any more, so it is built from known primes.
    p, q = 2**521 - 1, 2**exponent - 1
    size = ((p * q).bit_length() + 7) // 8
    key = strings(b"ssh-rsa", (65537).to_bytes(3), (p * q).to_bytes(size + 1))
    data = b"SSHSIG" + strings(
        b"gates-person", b"", b"sha512", hashlib.sha512(b"text").digest()
    )
    digest_info = (
        bytes.fromhex("003031300d060960864801650304020105000420")
        + hashlib.sha256(data).digest()
    )
    padded = int.from_bytes(b"\0\1" + digest_info.rjust(size - 2, b"\xff"))
    raw = pow(padded, pow(65537, -1, (p - 1) * (q - 1)), p * q).to_bytes(size)
    line = f"a@b ssh-rsa {base64.b64encode(key).decode()}"
    signed = line, signature_line(key, strings(b"rsa-sha2-256", raw)), "text"
    assert we_accept(*signed) == openssh_accepts(blank, *signed) == long_enough
