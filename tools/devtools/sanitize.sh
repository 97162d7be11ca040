# The build with sanitizers, and the fuzzers that run in it. tools/dev reads it.

# build_sanitized TARGET... makes $build that build's folder.
build_sanitized() {
  build=$root/build-sanitize
  # Optimizing instrumented code costs more time than the tests would save.
  build_options=(-DKIN_SANITIZE=ON -DCMAKE_CXX_FLAGS_RELEASE=-O0)
  mkdir -p "$build"
  # Kin looks for NVIDIA's wheels beside its own build.
  ln -sfn "$venv" "$build/venv"
  build_targets "$@"
  # LLVM's headers poison memory that its libraries never unpoison, and it replaces
  # the signal stacks that AddressSanitizer would unmap.
  export ASAN_OPTIONS=allow_user_poisoning=0:use_sigaltstack=0:allocator_may_return_null=1
  # A report must not pass for the exit status 1 that a test expects.
  ASAN_OPTIONS+=:abort_on_error=1
  export LSAN_OPTIONS="print_suppressions=0:suppressions='$root/tools/devtools/leaks.txt'"
  export UBSAN_OPTIONS=print_stacktrace=1:abort_on_error=1
}

# PoCL's LLVM can be kept apart from Kin's only by RTLD_DEEPBIND, which
# AddressSanitizer refuses.
use_isolated_opencl() {
  install_implementation intel
  export OCL_ICD_VENDORS=$vendors
}

# fuzz_target TARGET SECONDS. The corpus grows from run to run.
fuzz_target() {
  local folder=$build/fuzz/$1 seeds=()
  case $1 in
  syntax) seeds=("$root"/test/{Dialect,Hardware}/*.mlir) ;;
  programs)
    mapfile -t seeds < <(
      find "$root"/{docs/examples,test/{Conversion,Corrections,Dispatch,Library,Transforms}} -name '*.mlir'
    )
    ;;
  esac
  mkdir -p "$folder/corpus"
  "$build/bin/kin-fuzz" "$1" "${seeds[@]}" --write-corpus="$folder/corpus" || return
  say "fuzzing $1 for $2 s"
  "$build/bin/kin-libfuzzer" "--$1" -max_total_time="$2" -max_len=8192 -timeout=60 \
    -artifact_prefix="$folder/" -verbosity=0 -print_funcs=0 -print_final_stats=1 \
    "$folder/corpus"
}

# run_fuzzers [--seconds=N] [TARGET...]
run_fuzzers() {
  local seconds=60 targets=() argument target status=0
  for argument in "$@"; do
    case $argument in
    --seconds=*) seconds=${argument#*=} ;;
    syntax | input | npy | cache | programs) targets+=("$argument") ;;
    *) die "cannot fuzz '$argument'; the targets are syntax, input, npy, cache and programs" ;;
    esac
  done
  [[ $seconds =~ ^[1-9][0-9]*$ ]] || die "--seconds needs a positive number, not '$seconds'"
  ((${#targets[@]})) || targets=(syntax input npy cache programs)
  build_sanitized kin-fuzz kin-libfuzzer
  for target in "${targets[@]}"; do
    fuzz_target "$target" "$seconds" || status=1
  done
  return "$status"
}
