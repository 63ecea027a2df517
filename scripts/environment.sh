# Sourced by the other scripts: makes .venv if needed, enters it, and builds the checkout.
set -euo pipefail
checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$checkout/.venv

# Runs a pip command, unless it has already succeeded with the same arguments and requirement files.
install_once() {
  local stamp
  stamp=$venv/installed-$(cat <(echo "$@") "$checkout/scripts/requirements.txt" | cksum | cut -d' ' -f1)
  [ -e "$stamp" ] && return
  echo "Installing $*" >&2
  python -m pip install --quiet --disable-pip-version-check --no-compile "$@"
  touch "$stamp"
}

if [ ! -x "$venv/bin/cannery" ]; then
  python3 -c 'import sys; sys.exit("cannery needs Python 3.10 or later" if sys.version_info < (3, 10) else 0)'
  python3 -m venv "$venv"
  # What an editable install would write, without its full rebuild after each change.
  echo "$checkout/python" >"$("$venv/bin/python" -c 'import site; print(site.getsitepackages()[0])')/cannery.pth"
  printf '#!/bin/sh\nexec "$(dirname "$0")/python" -m cannery "$@"\n' >"$venv/bin/cannery"
  chmod +x "$venv/bin/cannery"
fi
export PATH=$venv/bin:$PATH
# Only the modules in use get compiled, on their first import.
unset PYTHONDONTWRITEBYTECODE
install_once torch==2.13.0 numpy jinja2 cmake ninja nanobind nanobind-backend tomli
"$checkout/scripts/build" >&2
