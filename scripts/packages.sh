# shellcheck shell=sh
# Sourced by the other scripts, from the top of the project.

need_test_packages() {
    need_packages gcc g++ libc6-dev make cmake pkg-config locales zlib1g-dev libdeflate-dev \
        liblz4-dev liblzma-dev libexpat1-dev libisal-dev libzfp-dev libcmocka-dev python3-pytest \
        python3-numpy python3-vtk9 python3-meshio python3-h5py libopenmpi-dev openmpi-bin \
        libhdf5-openmpi-dev libhdf5-dev hdf5-tools gfortran git groff-base time \
        hdf5-filter-plugin-zfp-serial python3-mpi4py python3-matplotlib
}

need_lint_packages() {
    need_packages clang-format clang-tidy libomp-dev libc6-dev-arm64-cross gcc-aarch64-linux-gnu \
        gcc-mingw-w64-x86-64-win32 flake8 mypy shellcheck
}

# Installs the Debian packages that are missing. Where it cannot, it names them and goes on, since
# the system may have them under other names.
need_packages() {
    missing=
    for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0

    as_root=
    [ "$(id -u)" = 0 ] || as_root=sudo
    if command -v apt-get >/dev/null && { [ -z "$as_root" ] || may_sudo; }; then
        echo "Installing:$missing"
        $as_root apt-get update -qq || true
        # shellcheck disable=SC2086
        $as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq -y --no-install-recommends $missing >/dev/null && return 0
    fi
    echo "Please install these, or your system's equivalents:$missing" >&2
}

may_sudo() {
    sudo -n true 2>/dev/null || { [ -t 0 ] && command -v sudo >/dev/null && sudo -v; }
}

cores() {
    getconf _NPROCESSORS_ONLN
}
