#!/bin/sh
# One allowed and one denied call, in a home that lives and dies inside the checkout.
set -eu
hook=$1
home=$PWD/.build/demo-home
mkdir -p "$home"
trap 'rm -rf "$home"' EXIT

judge() {
    printf '\n$ echo %s | sigil-hook\n' "'$1'"
    answer=$(printf '%s' "$1" | env -i HOME="$home" "$hook" --no-resident)
    printf '%s\n' "${answer:-(no output: allowed)}"
}

judge '{"tool_name": "Bash", "tool_input": {"command": "git status"}}'
judge '{"tool_name": "Write", "tool_input": {"file_path": "/etc/hosts", "content": ""}}'
