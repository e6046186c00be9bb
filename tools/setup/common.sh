# shellcheck shell=bash
# Shared by the scripts that set up and build. Everything here reports on standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# What is slow to make, and stays good when the sources change.
cache=${PROFSIM_CACHE:-$root/build}

say() { echo "profsim: $*" >&2; }

is_debian_12() { grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release; }

# in_turn NAME COMMAND...: runs the command once no other holds this name.
in_turn() {
  mkdir -p "$root/build"
  (
    if command -v flock >/dev/null; then flock 9; fi
    "${@:2}" 9>&-
  ) 9>"$root/build/$1.lock"
}

is_present() {
  local package=$1 probe=$2
  if is_debian_12; then
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]]
    return
  fi
  if [[ $probe == '<'* ]]; then
    printf '#if !__has_include(%s)\n#error\n#endif\n' "$probe" | "${CXX:-c++}" -E -x c++ - &>/dev/null
  else
    command -v "$probe" >/dev/null
  fi
}

# require_packages LIST...: installs what is missing of tools/setup/packages/LIST.txt, or names it and fails.
require_packages() {
  local list package probe missing=()
  for list in "$@"; do
    while read -r package probe; do
      [[ -z $package || $package == '#'* ]] || is_present "$package" "$probe" || missing+=("$package")
    done <"$root/tools/setup/packages/$list.txt"
  done
  ((${#missing[@]} == 0)) || in_turn packages install_packages "${missing[@]}"
}

install_packages() {
  local missing=("$@") as_root=()
  ((EUID == 0)) || as_root=(sudo)
  if ! is_debian_12 || ! command -v "${as_root[0]:-apt-get}" >/dev/null; then
    say "please install these packages (Debian's names): ${missing[*]}"
    return 1
  fi
  say "installing with apt-get: ${missing[*]}"
  {
    "${as_root[@]}" apt-get update -qq &&
      "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends --no-remove "${missing[@]}"
  } </dev/null >&2 && return
  say "could not install them. Nothing is removed unasked, so if one conflicts (as libboost1.81-dev does with" \
    "libboost1.74-dev), run this yourself: apt-get install ${missing[*]}"
  return 1
}

# use_ccache: where it is installed, later configurations compile through it, and share what is the same.
use_ccache() {
  command -v ccache >/dev/null || return 0
  export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
  # Unity sources are written just before they are compiled.
  export CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime
}

# build PRESET [TARGET...]: configures once, then builds. Builds of one preset take turns.
build() { in_turn "$1" configure_and_build "$@" </dev/null >&2; }

configure_and_build() {
  local preset=$1
  shift
  cd "$root" || return
  use_ccache
  [[ -f build/$preset/build.ninja ]] || cmake --preset "$preset" --log-level=WARNING || return
  cmake --build --preset "$preset" --parallel "$(getconf _NPROCESSORS_ONLN)" --target "${@:-all}"
}

# conda_environment NAME SPEC...: prints the folder of a conda-forge environment, and makes it if need be.
conda_environment() { in_turn "$1" make_environment "${PROFSIM_ENVIRONMENTS:-$cache/environments}/$1" "${@:2}"; }

make_environment() {
  local folder=$1
  shift
  if [[ $(cat "$folder/.profsim-specs" 2>/dev/null) != "$*" ]]; then
    if ! command -v micromamba >/dev/null; then
      say "please install micromamba, which is needed to get these from conda-forge: $*"
      return 1
    fi
    say "installing from conda-forge into $folder: $*"
    rm -rf "$folder"
    micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@" \
      </dev/null >&2 || return
    echo "$*" >"$folder/.profsim-specs"
  fi
  echo "$folder"
}

# Debian's clang-tidy 14 takes nearly three times as long, since it searches the system's headers too.
tidy_environment() { conda_environment tidy clang-tools=22 clang-22; }
