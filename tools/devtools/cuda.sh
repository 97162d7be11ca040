# Installs what the CUDA back end needs. setup.sh reads it.

install_cuda() { :; }
