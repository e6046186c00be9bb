# shellcheck shell=bash
# Gathers the GPU tests into a folder that runs on a machine with nothing installed.
# shellcheck source=tools/dev/setup/python.sh
source "$(dirname "${BASH_SOURCE[0]}")/../setup/python.sh"

# The C library stays the machine's own, since its driver was built against that.
copy_libraries() {
  local folder=$1 name path
  shift
  ldd "$@" | awk '$2 == "=>" {print $1, $3}' | sort -u | while read -r name path; do
    [[ $name =~ ^lib(c|m|dl|rt|util|pthread)\.so ]] || cp -L "$path" "$folder/$name"
  done
}

add_python_package() {
  local folder=$1/python/profsim environment
  environment=$(bundle_python_environment) || return
  in_turn release cmake -S "$root" -B "$root/build/release" --log-level=WARNING \
    -DPROFSIM_BUNDLE_PYTHON="$environment" >&2 || return
  build release bundled_binding || return
  cp -R "$root"/{tools,profiler}/python/profsim "$1/python"
  strip -o "$folder/_native.abi3.so" "$root/build/release/tools/dev/gpu_bundle/_native.abi3.so"
}

make_bundle() {
  local folder=$1 built=$root/build/release/bin file
  if [[ -e $folder && ! -f $folder/bin/gpu_tests && -n $(ls -A "$folder") ]]; then
    say "$folder already holds something else: name a new or empty folder"
    return 2
  fi
  build release gpu_tests recording_overhead
  if ! grep -q '^build profsim_cuda:' "$root/build/release/build.ninja"; then
    say "the bundle needs a CUDA toolkit with nvcc and CUPTI, though no GPU, and build/release has found none"
    return 3
  fi

  rm -rf "${folder:?}"/{bin,lib,python,scenarios}
  mkdir -p "$folder"/{bin,lib,python}
  for file in gpu_tests profsim recording_overhead libprofsim_cuda.so; do strip -o "$folder/bin/$file" "$built/$file"; done
  copy_libraries "$folder/lib" "$built"/{gpu_tests,profsim,recording_overhead,libprofsim_cuda.so}
  cp -R "$root/scenarios" "$root/tools/dev/gpu_bundle/run" "$root/profiler/examples/three-phases.yaml" "$folder"
  cp "$root/tools/dev/gpu_bundle/record-scenario" "$folder/bin"
  cp "$root"/tools/dev/gpu_bundle/checks/*.py "$folder/python"
  add_python_package "$folder" || say "the Python package could not be built, so the bundle will skip its checks"
  find "$folder/python" -name __pycache__ -prune -exec rm -r {} +
  {
    echo "commit $(git -C "$root" describe --always --dirty 2>/dev/null || echo unknown)"
    getconf GNU_LIBC_VERSION
    "$(sed -n 's/^CUDAToolkit_NVCC_EXECUTABLE:FILEPATH=//p' "$root/build/release/CMakeCache.txt")" --version | grep release
  } >"$folder/built-with.txt"
  say "$folder holds $(du -sm "$folder" | cut -f1) MiB. Copy it to a machine with a GPU, and start its \`run\` there."
}
