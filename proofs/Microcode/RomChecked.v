(** Each command of the ROM in the Verilog has the dataflow of its reference program. *)
From K1 Require Import Microcode.Following Microcode.Keys Microcode.Signing Microcode.Verifying Spec.Commands.

Lemma wipe : follows WIPE wipe_program = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Lemma load_key : follows LOAD_KEY load_key_program = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Lemma public_key : follows PUBLIC_KEY public_key_program = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Lemma sign : follows SIGN (fun B => sign_program B false false) = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Lemma sign_with_entropy : follows SIGN_WITH_ENTROPY (fun B => sign_program B false true) = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Lemma exchange : follows EXCHANGE exchange_program = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Lemma verify : follows VERIFY (fun B => verify_program B false) = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Lemma verify_low_s : follows VERIFY_LOW_S (fun B => verify_program B true) = true.
Proof. vm_cast_no_check (eq_refl true). Qed.
