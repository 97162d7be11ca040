# Builds the manual as a site. tools/dev reads it, after setup.sh.

build_manual() {
  build_targets kin-doc
  "$python" "$root/tools/devtools/manual.py" "$root" "$build/docs" "$build/site"
  say "the manual is at build/site/index.html"
}
