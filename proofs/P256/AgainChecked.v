(** The ROM's commands that sign with the second nonce have the dataflow of their reference programs. *)
From K1 Require Import Microcode.Doubts Microcode.Following Microcode.Signing Spec.Commands.

Lemma sign_again : follows SIGN_AGAIN (fun B => sign_program B true false) = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Lemma sign_again_with_entropy : follows SIGN_AGAIN_WITH_ENTROPY (fun B => sign_program B true true) = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Lemma checked_again : follows_checked SIGN_AGAIN (fun B => sign_program B true false) (fun B => sign_doubt B true false) = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Lemma checked_again_with_entropy : follows_checked SIGN_AGAIN_WITH_ENTROPY (fun B => sign_program B true true) (fun B => sign_doubt B true true) = true.
Proof. vm_cast_no_check (eq_refl true). Qed.
