# Sourced by the scripts beside it: installs what they need, saying so first.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv

# Since Debian 13 and Ubuntu 24.04, some libraries' names end in t64.
need_packages() {
    local package index missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${Status}' "$package" "${package}t64" 2>/dev/null) = *'ok installed'* ]] || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing with apt: ${missing[*]}" >&2
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    for index in "${!missing[@]}"; do
        package=${missing[index]}
        [[ $package != lib* || -z $(apt-cache pkgnames "${package}t64") ]] || missing[index]+=t64
    done
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Prints the name of a Python that is new enough and can make a virtual environment.
suitable_python() {
    local python
    for python in python3 /usr/bin/python3 python3.11; do
        if "$python" -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    return 1
}

# make_venv FOLDER
make_venv() {
    suitable_python >/dev/null || need_packages python3 python3-venv ca-certificates
    suitable_python >/dev/null || need_packages python3.11 python3.11-venv # Ubuntu 22.04 has 3.10
    "$(suitable_python)" -m venv "$1"
}

# need_python [EXTRAS]: the checkout in .venv, with those extras, at the locked versions.
need_python() {
    local extras=${1:-} stamp
    stamp=$venv/.installed-$(cat "$root/pyproject.toml" "$root/requirements.lock" - <<<"$root $extras" | cksum | cut -d' ' -f1)
    [ ! -e "$stamp" ] || return 0
    echo "Installing Python packages into $venv" >&2
    [ -x "$venv/bin/pip" ] || make_venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check --constraint "$root/requirements.lock" \
        --editable "$root${extras:+[$extras]}" >&2
    "$venv/bin/python" -m compileall -q "$root/appliance"
    touch "$stamp"
}

need_test_packages() {
    need_packages git gcc g++ libc6-dev mosquitto openssl systemd \
        gcc-avr avr-libc arduino-core-avr arduino-builder avrdude libsimavr-dev libelf-dev \
        libfreenect0.5 libfreenect-bin umockdev chromium
}
