# shellcheck shell=bash
# Set-up shared by tools/quickstart, tools/check, tools/check-llvm and .ci/run.
# Source it from the root of the repository.

build_packages=(cmake ninja-build g++ llvm-22-dev clang-22 libisl-dev libgmp-dev)

test_packages=(
  python3 time llvm-22-tools lld-22 flang-22 libomp-22-dev libclang-rt-22-dev
  csmith libcsmith-dev qemu-user wabt libstb-dev libeigen3-dev libboost-dev
  cimg-dev clang-19 clang-tidy-22 fonts-dejavu-core
  libc6-dev-arm64-cross libgcc-12-dev-arm64-cross libstdc++-12-dev-arm64-cross
  libc6-dev-riscv64-cross libgcc-12-dev-riscv64-cross
  make automake meson ccache distcc dpkg-dev file graphviz
)
if [[ $(uname -m) == x86_64 ]]; then
  test_packages+=(libc6-dev-i386 lib32gcc-12-dev wine wine64
    gcc-mingw-w64-x86-64-win32)
fi

say() {
  printf '==> %s\n' "$*"
}

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

is_debian_12() {
  grep -qsx ID=debian /etc/os-release &&
    grep -qsx 'VERSION_ID="12"' /etc/os-release
}

is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

# Installs those of the given packages that are missing. On any system but
# Debian 12 it only names them.
install_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ! is_debian_12; then
    say "This is not Debian 12, so nothing is installed for you."
    say "The next steps need your system's equivalents of: ${missing[*]}"
    return
  fi
  if ((EUID != 0)); then
    command -v sudo >/dev/null ||
      die "no sudo here; as root, run: apt-get install --no-install-recommends ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y --no-install-recommends "${missing[@]}"
}

install_for_building() {
  install_packages "${build_packages[@]}"
}

# Further packages may be given as arguments.
install_for_testing() {
  install_packages "${build_packages[@]}" "${test_packages[@]}" "$@"
}

# Installs the packages after $2 into build/$1, where the tests look for them,
# unless the file $2 is there.
provide() {
  local prefix=$PWD/build/$1 sign=$2
  shift 2
  [[ -e $prefix/$sign ]] && return
  command -v micromamba >/dev/null || die "the tests need micromamba to install $*"
  say "Installing $* from conda-forge into $prefix"
  micromamba create -y -p "$prefix" -c conda-forge "$@"
}

has_rustc_with_llvm_22() {
  [[ $(rustc -vV 2>/dev/null) == *"LLVM version: 22."* ]]
}

build_plugin() {
  say "Building build/lib/libPolyloom.so"
  cmake -S . -B build -G Ninja
  ninja -C build
}
