"""Turns git's error output into a message with the cause and the next step."""

import re

from seshat_engine.errors import InputError, SourceUnavailable
from seshat_engine.exports.git.command import GitFailed

_CAUSES: tuple[tuple[str, type[InputError], str], ...] = (
    (
        r"working directory has|would be overwritten|could not update working tree",
        InputError,
        "The repository's work tree has changes that are not committed. Commit or discard them, then export again.",
    ),
    (
        r"hook declined|protected branch",
        InputError,
        "The server refused the push. If the branch is protected, export to a new branch and open a pull request.",
    ),
    (
        r"host key verification failed",
        InputError,
        "The SSH server's key is not the one on record. If it was changed on purpose, update the known host.",
    ),
    (
        r"load key|permission denied \(",
        InputError,
        "The server did not accept the SSH key. Check that it has no passphrase and may write to the repository.",
    ),
    (
        r"authentication failed|could not read username|returned error: 40[13]",
        InputError,
        "The server did not accept the token. Check that it has not expired and may write to the repository.",
    ),
    (
        r"certificate",
        InputError,
        "The server's certificate is not trusted. Name your authority's file in GIT_SSL_CAINFO for the worker.",
    ),
    (r"ssh: not found", InputError, "The ssh program is not installed where the worker runs. Install it."),
    (
        r"dubious ownership|permission denied|insufficient permission|unable to create temporary",
        InputError,
        "The worker may not write to this repository. Give its account the folder, or use another address.",
    ),
    (
        r"does not appear to be a git repository|not found|not valid: is this a git",
        InputError,
        "There is no git repository at this address, or the credential may not see it. Check the address.",
    ),
    (
        r"could not resolve|(failed|unable) to connect|connection (refused|reset|closed)|timed out|returned error: 5",
        SourceUnavailable,
        "The git server could not be reached. Check the address, or try again later.",
    ),
)


def explain_failure(failure: GitFailed) -> InputError:
    output = str(failure)
    lines = [line.strip() for line in output.splitlines() if line.strip() and not line.startswith(("hint:", "To "))]
    quoted = " ".join(" ".join(lines).split())[:400]
    for pattern, kind, advice in _CAUSES:
        if re.search(pattern, output, re.IGNORECASE):
            return kind(f"{advice} Git said: {quoted}")
    return InputError(f"The export did not reach the repository. Check its address and try again. Git said: {quoted}")
