"""What a running program uses: devices, their arrays, launches and threads."""
