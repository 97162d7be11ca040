# Installs what builds code for AArch64, and runs it here. setup.sh reads it.

# The tests look for AArch64's libsleef beneath this.
aarch64_home=$HOME/.cache/kin-dev/aarch64

install_aarch64() {
  install_packages libc6-dev-arm64-cross libgcc-12-dev-arm64-cross qemu-user
  [[ -d $aarch64_home ]] && return
  say "unpacking AArch64's libsleef3 in $aarch64_home"
  mkdir -p "${aarch64_home%/*}"
  local scratch
  scratch=$(mktemp -d "$aarch64_home.XXXXXX")
  mkdir -p "$scratch/lists/partial" "$scratch/cache"
  # With lists of its own, apt leaves the system's architectures as they are.
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o "APT::Sandbox::User=$(id -un)" -o "Dir::State::Lists=$scratch/lists"
    -o "Dir::Cache=$scratch/cache" -o Dir::State::status=/dev/null)
  (cd "$scratch" && "${apt[@]}" update && "${apt[@]}" download libsleef3) >&2 </dev/null
  dpkg-deb -x "$scratch"/libsleef3_*.deb "$scratch/files"
  mv -T "$scratch/files" "$aarch64_home"
  rm -rf "$scratch"
}
