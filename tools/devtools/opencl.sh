# Installs an OpenCL implementation that takes SPIR-V. setup.sh reads it.
# All of a user's checkouts share the implementations.

opencl_home=$HOME/.cache/kin-dev

# Each of these takes a prefix, and leaves an .icd file in etc/OpenCL/vendors.

install_pocl() {
  command -v micromamba >/dev/null ||
    die "installing PoCL needs micromamba; 'tools/dev opencl intel' does not"
  micromamba create --quiet -y -p "$1" -c conda-forge pocl-cpu=7.1
  # PoCL links each kernel. This lets it do so whatever PATH holds.
  ln -sf /usr/bin/ld "$1/bin/ld"
}

install_intel() {
  /usr/bin/python3 -m venv --clear "$1"
  # The runtime needs the compiler's libraries, though it does not say so.
  "$1/bin/pip" install --quiet --disable-pip-version-check \
    intel-{opencl-rt,cmplr-lib-rt}==2026.2.1
  # The package's files hold a placeholder for its prefix.
  rm "$1"/etc/OpenCL/vendors/*.icd
  echo "$1/lib/libintelocl.so" >"$1/etc/OpenCL/vendors/intel-cpu.icd"
  sed -i "s|^#* *CL_CONFIG_TBB_DLL_PATH *=.*|CL_CONFIG_TBB_DLL_PATH = $1/lib|" "$1/lib/cl.cfg"
}

# install_implementation pocl|intel sets $vendors to the folder of its .icd file.
install_implementation() {
  [[ $1 == pocl || $1 == intel ]] ||
    die "unknown OpenCL implementation '$1'; expected pocl or intel"
  local prefix=$opencl_home/$1
  vendors=$prefix/etc/OpenCL/vendors
  [[ -f $prefix/installed ]] && return
  mkdir -p "$opencl_home"
  (
    # Another checkout may be installing it too.
    flock 9
    [[ -f $prefix/installed ]] && exit
    say "installing the OpenCL implementation '$1' in $prefix"
    rm -rf "$prefix"
    "install_$1" "$prefix" >&2
    touch "$prefix/installed"
  ) 9>"$prefix.lock"
}

# Sets $vendors to the folder in which Kin's runtime looks for an implementation.
install_opencl() {
  local link=$opencl_home/opencl
  if [[ ! -e $link ]]; then
    if command -v micromamba >/dev/null; then
      install_implementation pocl
    else
      install_implementation intel
    fi
    ln -sfn "$vendors" "$link"
  fi
  vendors=$link
}
