#!/usr/bin/env bash
# Gradescope runs this once, as root, to build its image.
set -euo pipefail
umask 022
source_folder=$(cd "$(dirname "$0")" && pwd)
environment="$source_folder/../python"

# Students' code runs as another user, who must be able to read this Python.
python=/usr/bin/python3
if ! "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' || python=/usr/bin/python3.11
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y "$(basename "$python")-venv" libseccomp2
fi

"$python" -m venv "$environment"
"$environment/bin/python" -m pip install --quiet -r "$source_folder/requirements.txt"
packages=$("$environment/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
cp -r "$source_folder"/lib/* "$packages"
chmod -R a+rX "$packages/helpers" "$packages/workshop"
"$environment/bin/python" -c 'import matplotlib.pyplot'  # builds the font cache
