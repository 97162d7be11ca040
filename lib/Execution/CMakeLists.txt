find_library(KIN_SLEEF sleef REQUIRED)

add_kin_folders()
