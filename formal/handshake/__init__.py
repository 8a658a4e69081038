"""The proof that the HLS core's register block keeps the caller's side of ap_ctrl_hs."""
