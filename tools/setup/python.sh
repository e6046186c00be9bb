# shellcheck shell=bash
# Real PyTorch stacks, and the Python package in them.
# shellcheck source=tools/setup/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

newest_torch=2.14.1
newest_lightning=2.6.6

# real_stack TORCH LIGHTNING [SPEC...]: prints the Python of an environment with those releases, on the CPU.
real_stack() {
  local torch=${1:-$newest_torch} lightning=${2:-$newest_lightning} package=lightning folder
  shift 2
  [[ $lightning == 1.* ]] && package=pytorch-lightning
  folder=$(conda_environment "torch-$torch-lightning-$lightning" "pytorch=$torch=cpu*" "$package=$lightning" "$@") ||
    return
  echo "$folder/bin/python"
}

# package_stack TORCH LIGHTNING [SPEC...]: the same, with this checkout's wheel and what its tests need.
package_stack() {
  local python wheels=$root/build/wheels
  python=$(real_stack "$@" pip nanobind scikit-build-core pytest mypy \
    jsonargparse docstring_parser typeshed-client hydra-core) || return
  say "building the wheel"
  rm -rf "$wheels"
  {
    "$python" -m pip wheel --quiet --no-index --no-deps --no-build-isolation --wheel-dir "$wheels" "$root" \
      --config-settings "build-dir=$root/build/wheel" \
      --config-settings "cmake.define.PROFSIM_WERROR=${CI:-OFF}" &&
      "$python" -m pip install --quiet --no-index --no-deps --force-reinstall --root-user-action ignore \
        "$wheels"/*.whl
  } </dev/null >&2 || return
  echo "$python"
}
