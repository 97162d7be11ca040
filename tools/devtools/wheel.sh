# Builds self-contained wheels. tools/dev reads it.

# The oldest system on which Debian 12's LLVM archives run.
wheel_platform=manylinux_2_36_$(uname -m)

# build_wheels [PYTHON...] leaves a wheel for each in dist/.
build_wheels() {
  local interpreter raw=$build/wheel/raw
  for interpreter in "$@"; do
    command -v "$interpreter" >/dev/null || die "'$interpreter' is not a program"
  done
  build_targets kin-bundle
  for interpreter in "${@:-$python}"; do
    say "building a wheel for $("$interpreter" --version)"
    rm -rf "$raw"
    # One Python's pip may not run on another.
    "$interpreter" -m venv "$raw/venv" >&2
    KIN_BUNDLE=$build "$raw/venv/bin/pip" wheel --quiet --disable-pip-version-check \
      --no-deps --wheel-dir "$raw" "$root" >&2
    # It checks which libraries and symbols the wheel needs, and then tags it.
    PATH=$venv/bin:$PATH "$venv/bin/auditwheel" repair --plat "$wheel_platform" --only-plat \
      --wheel-dir "$root/dist" "$raw"/*.whl >&2
  done
}
