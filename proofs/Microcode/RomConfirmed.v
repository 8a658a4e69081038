(** For a checked key too, each command of the ROM has the dataflow of its reference program. *)
From K1 Require Import Microcode.Doubts Microcode.Following Microcode.Keys Microcode.Signing Spec.Commands.

Lemma public_key : follows_checked PUBLIC_KEY public_key_program key_doubt = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Lemma sign : follows_checked SIGN (fun B => sign_program B false false) (fun B => sign_doubt B false false) = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Lemma sign_with_entropy : follows_checked SIGN_WITH_ENTROPY (fun B => sign_program B false true) (fun B => sign_doubt B false true) = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Lemma exchange : follows_checked EXCHANGE exchange_program exchange_doubt = true.
Proof. vm_cast_no_check (eq_refl true). Qed.
