(** Each of these commands of the ROM in the Verilog has the dataflow of its reference program. *)
From Coq Require Import ZArith.
From K1 Require Import Chosen.Bip340 Microcode.Doubts Microcode.Following Microcode.Operations Spec.Commands.

Lemma sign_schnorr : follows SIGN_SCHNORR schnorr_program = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Lemma verify_schnorr : follows VERIFY_SCHNORR schnorr_verify_program = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Lemma tweak : follows TWEAK (fun B => tweak_program B false) = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Lemma tweak_x_only : follows TWEAK_X_ONLY (fun B => tweak_program B true) = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Lemma checked_schnorr : follows_checked SIGN_SCHNORR schnorr_program schnorr_doubt = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Lemma checked_tweak : follows_checked TWEAK (fun B => tweak_program B false) (fun B => constant 0) = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Lemma checked_tweak_x_only : follows_checked TWEAK_X_ONLY (fun B => tweak_program B true) key_doubt = true.
Proof. vm_cast_no_check (eq_refl true). Qed.
