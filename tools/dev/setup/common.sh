# shellcheck shell=bash
# Shared by the scripts that set up and build. Everything here reports on standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd)

# What is slow to make, and stays good when the sources change.
cache=${PROFSIM_CACHE:-$root/build}

say() { echo "profsim: $*" >&2; }

# in_turn NAME COMMAND...: runs the command once no other holds this name.
in_turn() {
  mkdir -p "$root/build"
  (
    if command -v flock >/dev/null; then flock 9; fi
    "${@:2}" 9>&-
  ) 9>"$root/build/$1.lock"
}

# shellcheck source=tools/dev/setup/packages.sh
source "$root/tools/dev/setup/packages.sh"
# shellcheck source=tools/dev/setup/conda.sh
source "$root/tools/dev/setup/conda.sh"

# choose_toolchain: prints "system" or "conda". Debian 12's own packages come first, where they can be had.
choose_toolchain() {
  if [[ -n ${PROFSIM_TOOLCHAIN:-} ]]; then
    echo "$PROFSIM_TOOLCHAIN"
  elif [[ -e $root/build/release/conda-toolchain ]]; then
    echo conda
  elif is_debian_12 && { can_use_apt || [[ -z $(missing_packages build) ]]; }; then
    echo system
  elif conda_tool >/dev/null; then
    echo conda
  else
    echo system
  fi
}

# require_toolchain: gets the compiler and the libraries, and points this shell's builds at them.
require_toolchain() {
  local folder spec specs=()
  case $(choose_toolchain) in
    system)
      require_packages build && return
      can_use_apt || say "or, with no root, install micromamba, mamba or conda and run this again:" \
        "it then gets them all from conda-forge, as environment.yml lists them"
      return 1
      ;;
    conda)
      while read -r spec; do specs+=("$spec"); done < <(environment_specs)
      folder=$(conda_environment build "${specs[@]}") || return
      say "using the compiler and libraries of environment.yml, in $folder"
      export PATH=$folder/bin:$PATH CC=$folder/bin/cc CXX=$folder/bin/c++ CMAKE_PREFIX_PATH=$folder
      conda_toolchain=$folder
      ;;
    *)
      say "PROFSIM_TOOLCHAIN must be system or conda, not $PROFSIM_TOOLCHAIN"
      return 1
      ;;
  esac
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
  local preset=$1 toolchain=${conda_toolchain:-}
  shift
  cd "$root" || return
  use_ccache
  # CMake keeps the compiler that it first found.
  if [[ ! -f build/$preset/build.ninja || $(cat "build/$preset/conda-toolchain" 2>/dev/null) != "$toolchain" ]]; then
    rm -f "build/$preset/conda-toolchain"
    cmake --preset "$preset" --fresh --log-level=WARNING || return
    [[ -z $toolchain ]] || echo "$toolchain" >"build/$preset/conda-toolchain"
  fi
  cmake --build --preset "$preset" --parallel "$(getconf _NPROCESSORS_ONLN)" --target "${@:-all}"
}
