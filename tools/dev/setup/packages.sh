# shellcheck shell=bash
# The system's own packages, which the lists in tools/dev/setup/packages name. Part of common.sh.

is_debian_12() { grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release; }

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

# missing_packages LIST...: prints those of tools/dev/setup/packages/LIST.txt that this system lacks, on one line.
missing_packages() {
  local list package probe
  for list in "$@"; do
    while read -r package probe; do
      [[ -z $package || $package == '#'* ]] || is_present "$package" "$probe" || echo "$package"
    done <"${root:?}/tools/dev/setup/packages/$list.txt"
  done | paste -s -d ' ' -
}

# require_packages LIST...: installs what is missing of them, or names it and fails.
require_packages() {
  local missing
  missing=$(missing_packages "$@")
  [[ -z $missing ]] || in_turn packages install_packages "$missing"
}

can_use_apt() { is_debian_12 && { ((EUID == 0)) || sudo -n true &>/dev/null; }; }

install_packages() {
  local missing=$1 apt=(env DEBIAN_FRONTEND=noninteractive apt-get) names
  if ! can_use_apt; then
    say "please install these packages (Debian's names): $missing"
    return 1
  fi
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  read -ra names <<<"$missing"
  say "installing with apt-get: $missing"
  { "${apt[@]}" update -qq && "${apt[@]}" install -y -qq --no-install-recommends --no-remove "${names[@]}"; } \
    </dev/null >&2 && return
  say "could not install them. Nothing is removed unasked, so if one conflicts (as libboost1.81-dev does with" \
    "libboost1.74-dev), run this yourself: apt-get install $missing"
  return 1
}
