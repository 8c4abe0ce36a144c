"""A throw-away certificate authority for the Sign double."""

import ssl
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

PEM = serialization.Encoding.PEM


def make_tls(folder: Path) -> ssl.SSLContext:
    """Write a fresh ca.pem into folder; return a server context for localhost signed by it."""
    ca_key, key = ec.generate_private_key(ec.SECP256R1()), ec.generate_private_key(ec.SECP256R1())
    now, day = datetime.now(UTC), timedelta(days=1)

    def issue(
        name: str, public: ec.EllipticCurvePublicKey, *extensions: x509.ExtensionType
    ) -> bytes:
        issuer, subject = (
            x509.Name.from_rfc4514_string(f"CN={n}") for n in ("Sign double CA", name)
        )
        cert = x509.CertificateBuilder(issuer, subject, public, x509.random_serial_number())
        cert = cert.not_valid_before(now - day).not_valid_after(now + 7 * day)
        authority = x509.AuthorityKeyIdentifier.from_issuer_public_key(ca_key.public_key())
        for extension in (
            *extensions,
            authority,
            x509.SubjectKeyIdentifier.from_public_key(public),
        ):
            cert = cert.add_extension(
                extension, isinstance(extension, (x509.BasicConstraints, x509.KeyUsage))
            )
        return cert.sign(ca_key, hashes.SHA256()).public_bytes(PEM)

    ca_only = (
        x509.BasicConstraints(True, 0),
        x509.KeyUsage(False, False, False, False, False, True, True, False, False),
    )
    names = x509.SubjectAlternativeName([x509.DNSName("localhost")])
    leaf = issue(
        "localhost", key.public_key(), names, x509.ExtendedKeyUsage([x509.OID_SERVER_AUTH])
    )
    secret = key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / "ca.pem").write_bytes(issue("Sign double CA", ca_key.public_key(), *ca_only))
    (folder / "leaf.pem").write_bytes(leaf + secret)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "leaf.pem")
    return context
