#!/usr/bin/env bash
# Python and a JDK, whose real crashes test redaction.
set -euo pipefail
command -v python3 >/dev/null && command -v javac >/dev/null && exit 0

apt-get update --quiet
apt-get install --yes --quiet --no-install-recommends python3 default-jdk-headless
