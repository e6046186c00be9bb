#!/usr/bin/env bash
# Where the build's tools come from, on machines of several kinds. Stand-ins play the machine and its installers.
set -euo pipefail
project=$(cd "$(dirname "$0")/../../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PROFSIM_TOOLCHAIN PROFSIM_CACHE PROFSIM_ENVIRONMENTS MAMBA_EXE CONDA_EXE

# set_up_on SYSTEM USER MISSING INSTALLER: prints what require_toolchain says and runs, and the compiler that it picks.
set_up_on() (
  system=$1 user=$2 lacking=$3 installer=$4
  checkout=$(mktemp -d "$scratch/a checkout.XXXXXX")
  mkdir -p "$checkout"/{tools/dev,bin}
  cp -r "$project/tools/dev/setup" "$checkout/tools/dev"
  cp "$project/environment.yml" "$checkout"
  for program in cat dirname mkdir rm sed; do ln -s "$(type -P "$program")" "$checkout/bin"; done
  # shellcheck disable=SC2016
  printf '#!/bin/sh\necho "ran ${0##*/} $*"; mkdir -p "$5"\n' >"$checkout/bin/$installer"
  chmod +x "$checkout/bin/$installer"
  PATH=$checkout/bin CXX=unchanged
  # shellcheck source=tools/dev/setup/common.sh
  source "$checkout/tools/dev/setup/common.sh"
  # shellcheck disable=SC2317
  {
    is_debian_12() { [[ $system == debian ]]; }
    can_use_apt() { [[ $system == debian && $user == root ]]; }
    missing_packages() { echo "$lacking"; }
    env() { echo "ran ${*:2}"; }
    sudo() { "$@"; }
  }
  require_toolchain 2>&1 || echo "failed"
  echo "compiler ${CXX#"$checkout"/}"
)

expect() {
  local said=$1 words
  for words in "${@:2}"; do
    [[ $said == *"$words"* ]] || { printf 'expected "%s" in:\n%s\n' "$words" "$said" && exit 1; }
  done
}

expect "$(set_up_on debian root libfmt-dev micromamba)" "ran apt-get install" "compiler unchanged"
[[ $(set_up_on debian user "" micromamba) == "compiler unchanged" ]]
for installer in micromamba mamba conda; do
  for machine in "debian user" "ubuntu root"; do
    expect "$(set_up_on "${machine% *}" "${machine#* }" libfmt-dev "$installer")" \
      "ran $installer create" "--override-channels --channel conda-forge cxx-compiler binutils cmake" \
      "using the compiler and libraries of environment.yml" "compiler build/environments/build/bin/c++"
  done
done
[[ $(set_up_on ubuntu user "" none) == "compiler unchanged" ]]
expect "$(set_up_on ubuntu user "libfmt-dev cmake" none)" "libfmt-dev cmake" "micromamba, mamba or conda" "failed"
expect "$(PROFSIM_TOOLCHAIN=conda set_up_on debian root "" conda)" "ran conda create"
expect "$(PROFSIM_TOOLCHAIN=nix set_up_on debian root "" conda)" "must be system or conda" "failed"
