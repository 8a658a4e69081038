(** Sums and doubles, by the curve's own formulas. *)
From Coq Require Import ZArith.
From K1 Require Export Chosen.Formulas Microcode.Points.
From K1 Require Import Curve.Group Curve.Multiples Microcode.Operations.

Definition summed {B : builder} (P : products) : projective := in_five (factored P).
Definition summed_soon {B : builder} (P : products) : projective := in_six (factored P).

Section Correct.
  Context `{V : faithful}.

  Lemma summed_correct P a : multiplied P a -> stands (summed P) a.
  Proof. intros A. now apply crossed_correct, factored_correct. Qed.

  Lemma summed_soon_correct P a : multiplied P a -> stands (summed_soon P) a.
  Proof. intros A. now apply crossed_correct, factored_correct. Qed.

  Lemma doubled_correct P k a : stands P (k · a) -> stands (doubled P) ((2 * k) · a).
  Proof. rewrite <- Z.add_diag, multiple_add. apply doubled_sum. Qed.
End Correct.
