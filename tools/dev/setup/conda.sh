# shellcheck shell=bash
# Environments from conda-forge. Part of common.sh.

# conda_tool: prints the program that makes environments, or fails. A shell that set one up names it in a variable.
conda_tool() {
  local tool
  for tool in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do
    type -P "$tool" && return
  done
  return 1
}

# environment_specs: prints the dependencies in environment.yml, one a line.
environment_specs() {
  local left_out='^$'
  [[ $OSTYPE == linux* ]] || left_out='# Linux only'
  sed -n -e "/$left_out/d" -e 's/ *#.*//' -e '/^dependencies:/,$s/^  - //p' "${root:?}/environment.yml"
}

environment_folder() { echo "${PROFSIM_ENVIRONMENTS:-${cache:?}/environments}/$1"; }

# conda_environment NAME SPEC...: prints the folder of a conda-forge environment, and makes it if need be.
conda_environment() { in_turn "$1" make_environment "$(environment_folder "$1")" "${@:2}"; }

make_environment() {
  local folder=$1 tool
  shift
  if [[ $(cat "$folder/.profsim-specs" 2>/dev/null) != "$*" ]]; then
    if ! tool=$(conda_tool); then
      say "please install micromamba, mamba or conda, which is needed to get these from conda-forge: $*"
      return 1
    fi
    say "installing with ${tool##*/} from conda-forge into $folder: $*"
    rm -rf "$folder"
    "$tool" create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@" \
      </dev/null >&2 || return
    echo "$*" >"$folder/.profsim-specs"
  fi
  echo "$folder"
}

# Debian's clang-tidy 14 takes nearly three times as long, since it searches the system's headers too.
tidy_environment() { conda_environment tidy clang-tools=22 clang-22; }
