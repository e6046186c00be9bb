# shellcheck shell=bash
# Shared by the scripts that set up and build. Everything here reports on standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

say() { echo "profsim: $*" >&2; }

is_debian_12() { grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release; }

is_present() {
  local package=$1 probe=$2
  if is_debian_12; then
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)  == installed ]]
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
  local list package probe missing=() as_root=()
  for list in "$@"; do
    while read -r package probe; do
      [[ -z $package || $package == '#'* ]] || is_present "$package" "$probe" || missing+=("$package")
    done <"$root/tools/setup/packages/$list.txt"
  done
  ((${#missing[@]})) || return 0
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

# build PRESET [TARGET...]: configures once, then builds. Builds of one preset take turns.
build() {
  local preset=$1
  shift
  mkdir -p "$root/build"
  (
    cd "$root" || exit
    if command -v flock >/dev/null; then flock 9; fi
    [[ -f build/$preset/build.ninja ]] || cmake --preset "$preset" --log-level=WARNING || exit
    cmake --build --preset "$preset" --parallel "$(getconf _NPROCESSORS_ONLN)" --target "${@:-all}"
  ) 9>"$root/build/$preset.lock" </dev/null >&2
}

# conda_environment NAME SPEC...: prints the folder of a conda-forge environment, and makes it if need be.
conda_environment() {
  local folder=${PROFSIM_ENVIRONMENTS:-$root/build/environments}/$1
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
