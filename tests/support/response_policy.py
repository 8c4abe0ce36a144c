"""Response policies, signed as Sign would, and decisions under them."""

import time

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from sigil_hook_cli import sdk
from sigil_hook_cli.formats import commit
from sigil_hook_cli.formats.jws import encode_base64url
from sigil_hook_cli.results.frame import sha256
from sigil_hook_cli.results.policy_format import compile_payload
from sigil_hook_cli.warrant.parse import parse_warrant
from sigil_hook_cli.warrant.signature import public_text

KEY = Ed25519PrivateKey.generate()
TRUSTED = sdk.Trusted(public_text(KEY), "key-1", "issuer", "tenant", "task", "7" * 64, 3)
SCANNER = """response.scanner.required: true
response.scanner.profile: test
response.scanner.classes: pii, secret
response.scanner.min_confidence: 0.85
"""


def warrant(rules, version="2.3.0", tools="demo.read"):
    return (
        f"version: {version}\n## mcp\nallowed_tools: {tools}, demo.*\n"
        f"response.http_tools: {tools}\n"
        f"response.deterministic_ruleset: sof-response-rules-v1\n{rules}\n"
    )


def payload_for(text, trusted=TRUSTED):
    now = int(time.time())
    claims = {"keyId": trusted.key_id, "issuer": trusted.issuer, "tenantId": trusted.tenant_id}
    claims |= {"taskId": trusted.task_id, "policyHash": trusted.policy_hash}
    claims |= {"revocationEpoch": trusted.revocation_epoch, "issuedAt": now, "expiresAt": now + 300}
    return compile_payload(parse_warrant(text.encode()).policy, claims)


def signed(payload, key=KEY, kid=TRUSTED.key_id):
    body = payload if isinstance(payload, bytes) else commit.encode(payload)
    header = commit.encode({"alg": "EdDSA", "kid": kid, "typ": "sof-compiled-response-policy+jws"})
    text = f"{encode_base64url(header)}.{encode_base64url(body)}"
    token = f"{text}.{encode_base64url(key.sign(text.encode()))}"
    return sdk.Triple(token, sha256(body), sha256(token.encode()))


def texts(*values, **more):
    return {"content": [{"type": "text", "text": value} for value in values], **more}


def arguments_for(result, rules, **options):
    """Those of `check_result`."""
    triple = signed(payload_for(warrant(rules, **options)))
    policy = sdk.verify_response_policy(triple, TRUSTED, time.time())
    projection = sdk.project_call_tool_result(result)
    execution = sdk.Execution("a" * 32, *["b" * 64] * 4, projection.digest)
    bindings = sdk.Bindings(execution, "tenant", "task", TRUSTED.policy_hash, "demo.read", "once")
    return policy, projection, bindings, execution


def decide(result, rules, **options):
    return sdk.check_result(*arguments_for(result, rules), **options)
