(** The specification of BIP-340 gives the known answers. *)
From Coq Require Import Bool ZArith.
From K1 Require Import Curve.Answers Curve.Evaluation Curve.Order.
From K1 Require Import Spec.Chosen.Bip340 Spec.Chosen.Examples Spec.Curve Spec.Ecdsa Spec.Sha256.

Definition fast_even := ltac:(made_fast with_even_y).

Ltac with_fast_even f :=
  let body := eval red in f in
  lazymatch eval pattern with_even_y in body with ?g _ => let fast := eval cbv beta in (g fast_even) in exact fast end.

Definition fast_schnorr := ltac:(with_fast_even schnorr_sign).
Definition fast_tweaked := ltac:(with_fast_even tweaked).

Lemma even_fast k : with_even_y k = fast_even k.
Proof. unfold with_even_y. now rewrite (fast_times_correct _ _ G_on_curve). Qed.

Lemma schnorr_fast secret message aux : schnorr_sign secret message aux = fast_schnorr secret message aux.
Proof.
  unfold schnorr_sign, fast_schnorr. rewrite even_fast. destruct (fast_even secret) as [[]|]; [now rewrite even_fast|reflexivity].
Qed.

Lemma tweaked_fast x_only secret t : tweaked x_only secret t = fast_tweaked x_only secret t.
Proof. unfold tweaked, fast_tweaked. now rewrite even_fast. Qed.

Lemma schnorr_known : schnorr_sign d (digits 8 32 z) entropy = Some schnorr_signed.
Proof. refine (eq_trans (schnorr_fast _ _ _) _). computed. Qed.

Lemma child_known : tweaked true d tweak = Some child.
Proof. refine (eq_trans (tweaked_fast _ _ _) _). computed. Qed.
