"""A throw-away certificate authority."""

import ssl
import subprocess
from pathlib import Path


class Authority:
    """Programs trust it when SSL_CERT_FILE names `authority.file`."""

    def __init__(self, folder):
        self._folder = Path(folder)
        self._folder.mkdir(parents=True, exist_ok=True)
        self.file = self._certify("authority")

    def context(self, name="localhost"):
        """A server's TLS context, with a certificate for the DNS name `name`."""
        certificate = self._certify(
            name,
            *("-CA", self.file, "-CAkey", self.file.with_suffix(".key")),
            *("-addext", f"subjectAltName=DNS:{name}", "-addext", "basicConstraints=CA:FALSE"),
        )
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, certificate.with_suffix(".key"))
        return context

    def _certify(self, name, *options):
        file = self._folder / f"{name}.pem"
        command = [
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "ec",
            "-pkeyopt",
            "ec_paramgen_curve:P-256",
        ]
        command += ["-nodes", "-days", "30", "-subj", f"/CN={name}", *options]
        command += ["-keyout", file.with_suffix(".key"), "-out", file]
        subprocess.run(command, check=True, capture_output=True)
        return file
