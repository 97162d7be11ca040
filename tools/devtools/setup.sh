# How tools/dev installs what is missing, and builds. It sets $root and $build.
# Progress goes to standard error, which leaves a command's output clean.

llvm=/usr/lib/llvm-22
venv=$build/venv
python=$venv/bin/python
build_options=(-DKIN_BUILD_BUNDLE=ON -DKIN_BUILD_PYTHON=ON)

build_packages=(
  binutils ccache clang-22 cmake libclang-rt-22-dev libmlir-22-dev libmpfr-dev
  libamdhip64-dev libblas-dev libjemalloc2 liblld-22-dev libsleef-dev libzstd-dev
  lld-22 llvm-22-dev llvm-22-tools mlir-22-tools ninja-build ocl-icd-opencl-dev
  python3-dev python3-venv rocm-device-libs spirv-tools
)
lint_packages=(clang-format-22 clang-tidy-22 git libclang-22-dev)
bench_packages=(gcc libfftw3-dev libgomp1)

# Lets ccache reuse what was compiled with the precompiled header.
export CCACHE_SLOPPINESS=pch_defines,time_macros

# shellcheck source=tools/devtools/aarch64.sh
source "$root/tools/devtools/aarch64.sh"
# shellcheck source=tools/devtools/cuda.sh
source "$root/tools/devtools/cuda.sh"
# shellcheck source=tools/devtools/opencl.sh
source "$root/tools/devtools/opencl.sh"

say() { echo "tools/dev: $*" >&2; }

die() {
  say "$@"
  exit 1
}

# install_packages PACKAGE...
install_packages() {
  command -v dpkg-query >/dev/null ||
    die "this script needs Debian's packages; elsewhere, use CMake with MLIR 22"

  local installed package missing=()
  # The query fails, but still answers, when it has never heard of a package.
  installed=$(dpkg-query -W -f '${Package}=${db:Status-Status}\n' "$@" 2>/dev/null) || true
  for package in "$@"; do
    grep -qFx "$package=installed" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
  if ((EUID != 0)); then
    command -v sudo >/dev/null ||
      die "sudo is missing; as root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  say "installing ${missing[*]}"
  "${apt[@]}" update >&2 </dev/null
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# install_requirements FILE, a path from the root, into the build's own Python.
install_requirements() {
  local stamp=$venv/installed-${1//\//-}
  if [[ ! -x $venv/bin/pip ]]; then
    say "creating build/venv"
    /usr/bin/python3 -m venv --clear "$venv" >&2
  fi
  cmp -s "$root/$1" "$stamp" && return
  say "installing the Python packages in $1"
  "$python" -m pip install --quiet --disable-pip-version-check -r "$root/$1" >&2
  cp "$root/$1" "$stamp"
}

configure() {
  local stamp=$build/configured-with
  local flags=(
    -G Ninja
    -DCMAKE_{C,CXX}_COMPILER_LAUNCHER=ccache
    -DCMAKE_{EXE,MODULE,SHARED}_LINKER_FLAGS=-fuse-ld=lld
    "-DMLIR_DIR=$llvm/lib/cmake/mlir"
    "${build_options[@]}"
    -DPython{,3}_EXECUTABLE="$python"
  )
  [[ -f $build/build.ninja && -f $stamp && $(<"$stamp") == "${flags[*]}" ]] && return
  say "configuring ${build#"$root"/}/"
  # Naming the compilers with -D would make CMake discard an existing cache.
  CC=clang-22 CXX=clang++-22 \
    cmake -S "$root" -B "$build" --log-level=WARNING "${flags[@]}" >&2
  echo "${flags[*]}" >"$stamp"
}

# build_targets TARGET...
build_targets() {
  install_packages "${build_packages[@]}"
  install_requirements tools/devtools/requirements.txt
  install_aarch64
  install_cuda
  install_opencl
  configure
  [[ $(ninja -C "$build" -n "$@") == *"no work to do"* ]] && return
  say "building $*"
  ninja -C "$build" "$@" >&2
}
