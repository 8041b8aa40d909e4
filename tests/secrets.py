"""Fake secrets of every supported kind, and a search for them in everything recall stores."""

from compression import zstd

import apsw
import tantivy


def planted_secrets(salt):
    """Kind: (text that holds a secret, the part of it that must not be stored)."""
    shapes = {
        "private_key": "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
        "anthropic_key": "sk-ant-api03-{}",
        "api_key": "sk-proj-{}",
        "github_token": "ghp_{}",
        "gitlab_token": "glpat-{}",
        "slack_token": "xoxb-1234-{}",
        "google_key": "AIza{}",
        "stripe_key": "sk_live_{}",
        "sendgrid_key": "SG.abcdefghijklmnopqrstuv.{}",
        "npm_token": "npm_{}",
        "pypi_token": "pypi-AgE{}",
        "huggingface_token": "hf_{}",
        "jwt": "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{}",
        "url_password": "postgres://app:{}@db/orders",
        "bearer_token": "Authorization: Bearer {}",
        "secret": "export DB_PASSWORD={}",
        "password": "mysql --password {}",
    }
    cores = {kind: f"Zq{salt}{number:02}".ljust(36, "7") for number, kind in enumerate(shapes)}
    found = {kind: (shape.format(cores[kind]), cores[kind]) for kind, shape in shapes.items()}
    aws = f"ZQ{salt.upper()}".ljust(16, "7")[:16]
    return found | {"aws_key": ("AKIA" + aws, aws)}


def everything_stored(folder):
    """All bytes under the folder, with compressed rows unpacked and index terms listed."""
    parts = [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    for path in folder.glob("history.db"):
        db = apsw.Connection(str(path))
        parts += [zstd.decompress(texts) for (texts,) in db.execute("SELECT texts FROM blocks")]
        db.close()
    for meta in folder.glob("index/*/*/meta.json"):
        searcher = tantivy.Index.open(str(meta.parent)).searcher()
        for field in ("prose", "tool") if meta.parts[-3] == "history" else ("text", "label"):
            parts += [term.encode() for term, _ in searcher.terms_with_prefix(field, "")]
    return b"\n".join(parts).lower()
