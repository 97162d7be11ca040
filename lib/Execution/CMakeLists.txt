add_kin_folders()
