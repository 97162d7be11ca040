# Installs what the CUDA back end's tests need, from NVIDIA's wheels. setup.sh
# reads it. The compiler looks in the build's Python after the usual places.

# Whether one of those places has all that the wheels would bring.
has_cuda_toolkit() {
  local ptxas home
  ptxas=$(realpath -q "$(command -v ptxas)" 2>/dev/null) || true
  for home in "${CUDA_HOME:-}" "${CUDA_PATH:-}" "${ptxas%/bin/ptxas}" /usr/local/cuda; do
    [[ -n $home && -x $home/bin/nvcc && -f $home/include/cuda.h &&
      -f $home/nvvm/libdevice/libdevice.10.bc &&
      -f $home/lib64/libnvJitLink.so.13 && -f $home/lib64/libnvrtc.so.13 ]] && return
  done
  return 1
}

install_cuda() {
  has_cuda_toolkit || install_requirements tools/devtools/cuda-toolkit.txt
  install_requirements tools/devtools/cuda-libraries.txt
}
